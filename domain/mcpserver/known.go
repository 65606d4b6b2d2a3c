package mcpserver

import "strings"

// Known is a server that can be added by its name alone.
type Known struct {
	Name, Label, Summary string
	File                 File
	// NeedsClientID marks a service that only takes clients which were registered beforehand.
	NeedsClientID bool
}

// Services are those that /connect offers.
func Services() []Known {
	service := func(label, url, summary string) Known {
		return Known{Name: strings.ToLower(label), Label: label, Summary: summary, File: File{URL: url, Auth: Auth{Type: "oauth"}}}
	}
	slack := service("Slack", "https://mcp.slack.com/mcp", "Messages and channels")
	slack.NeedsClientID = true
	return []Known{
		service("Datadog", "https://mcp.datadoghq.com/v1/mcp", "Logs, metrics and monitors"),
		service("Linear", "https://mcp.linear.app/mcp", "Issues and projects"),
		service("Notion", "https://mcp.notion.com/mcp", "Pages and databases"),
		slack,
	}
}

// WellKnown are the services and some common servers.
func WellKnown() []Known {
	return append(Services(),
		Known{Name: "context7", File: File{URL: "https://mcp.context7.com/mcp"}},
		Known{Name: "filesystem", File: File{Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-filesystem", "."}}},
		Known{Name: "git", File: File{Command: "uvx", Args: []string{"mcp-server-git"}}},
		Known{Name: "playwright", File: File{Command: "npx", Args: []string{"-y", "@playwright/mcp"}}},
	)
}
