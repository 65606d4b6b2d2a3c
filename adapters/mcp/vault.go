package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"mirror/domain/mcpserver"
	"mirror/ports"
)

// authTimeout bounds each request to an authorization server.
const authTimeout = 30 * time.Second

// credential is a saved sign-in.
type credential struct {
	// URL is the only server that gets the tokens.
	URL    string `json:"url"`
	Tokens struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token,omitempty"`
	} `json:"tokens"`
	// ExpiresAt is in Unix seconds, or zero if unknown.
	ExpiresAt float64  `json:"expires_at,omitzero"`
	Scopes    []string `json:"scopes,omitempty"`
	Client    struct {
		ID        string           `json:"client_id"`
		Secret    string           `json:"client_secret,omitempty"`
		TokenURL  string           `json:"token_endpoint"`
		AuthStyle oauth2.AuthStyle `json:"auth_style"`
	} `json:"client_info"`
}

func (c *credential) take(token *oauth2.Token) {
	c.Tokens.Access, c.Tokens.Refresh, c.ExpiresAt = token.AccessToken, token.RefreshToken, 0
	if !token.Expiry.IsZero() {
		c.ExpiresAt = float64(token.Expiry.Unix())
	}
}

func (c *credential) expiring() bool {
	return c.ExpiresAt != 0 && time.Until(time.Unix(int64(c.ExpiresAt), 0)) < 30*time.Second
}

// vault is the file of one sign-in, which several mirrors may share.
type vault struct {
	*Client
	path   string
	server mcpserver.Definition
}

func (c *Client) vault(server mcpserver.Definition) vault {
	return vault{c, filepath.Join(c.launch.Paths.Mirror, "mcp", "credentials", server.OAuth.Credential+".json"), server}
}

// load returns nothing for a file that is missing, damaged or for another
// server: the cure for each is a new sign-in.
func (v vault) load() (saved credential) {
	data, _ := v.files.Read(v.path, 1<<20)
	if json.Unmarshal(data, &saved) != nil || saved.URL != v.server.URL {
		return credential{}
	}
	v.hide(saved)
	return saved
}

func (v vault) hide(c credential) {
	for _, secret := range []string{c.Tokens.Access, c.Tokens.Refresh, c.Client.Secret} {
		if secret != "" {
			v.log.Hide(secret)
		}
	}
}

func (v vault) save(c credential) error {
	v.hide(c)
	data, _ := json.MarshalIndent(c, "", "  ")
	_ = os.Chmod(v.path, 0o600) // a file that exists would keep its mode
	if err := v.files.Write(v.path, data, 0o600); err != nil {
		return fmt.Errorf("cannot save the sign-in: %w", err)
	}
	return nil
}

func (v vault) remove() (bool, error) {
	err := v.files.Remove(v.path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// refresh replaces a stale access token. A refresh token may work only once, so
// this holds a lock, takes what another mirror got meanwhile, and is never cut short.
func (v vault) refresh(stale string) (credential, error) {
	if v.load().Tokens.Access == "" {
		return credential{}, ports.ErrSignIn
	}
	ctx, cancel := context.WithTimeout(context.Background(), authTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(filepath.Dir(v.path), "."+v.server.OAuth.Credential+".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return credential{}, fmt.Errorf("cannot lock the sign-in to renew it: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	saved := v.load()
	if saved.Tokens.Access != stale && saved.Tokens.Access != "" && !saved.expiring() {
		return saved, nil
	}
	if saved.Tokens.Refresh == "" {
		return saved, ports.ErrSignIn
	}
	config := oauth2.Config{
		ClientID: saved.Client.ID, ClientSecret: saved.Client.Secret + v.server.OAuth.ClientSecret,
		Endpoint: oauth2.Endpoint{TokenURL: saved.Client.TokenURL, AuthStyle: saved.Client.AuthStyle},
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{CheckRedirect: stayOnOrigin})
	token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: saved.Tokens.Refresh}).Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refused.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return saved, ports.ErrSignIn
		}
		err = errors.New(refused.Response.Status)
	}
	if err != nil {
		return saved, fmt.Errorf("cannot renew the sign-in: %w", err)
	}
	saved.take(token)
	return saved, v.save(saved)
}
