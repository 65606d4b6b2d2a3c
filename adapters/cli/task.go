package cli

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mirror/domain/jsonfile"
	"mirror/ports"
)

const defaultTimeout = 20 * time.Minute

func runCommand(o *options, front FrontEnds) *cobra.Command {
	task := ports.Task{Format: ports.TextFormat, Timeout: defaultTimeout}
	var worktree, schema string
	command := &cobra.Command{
		Use:     "run [flags] PROMPT",
		Aliases: []string{"exec"},
		Short:   "Run one prompt without the TUI, and print the answer",
		Long: "Run one prompt without the TUI. The answer goes to stdout, all else to stderr.\n" +
			"Piped input is added to the prompt; with no PROMPT, or \"-\", it is the prompt.\n" +
			"Exit status: 0 done, 1 failed, 2 bad usage or configuration, 128+N on signal N.",
		RunE: func(cmd *cobra.Command, args []string) error {
			launch, err := o.resolve(cmd.Flags(), false)
			if err == nil && cmd.Flags().Changed("output-schema") {
				task.Schema, err = readSchema(schema)
			}
			if err != nil {
				return front.Refuse(task, err)
			}
			if launch.Task = task; cmd.Flags().Changed("worktree") {
				launch.Worktree = new(strings.TrimSpace(worktree))
			}
			return front.Headless(cmd.Context(), launch, strings.Join(args, " "))
		},
	}
	command.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		args, _ := cmd.Context().Value(argsKey{}).([]string)
		(*format)(&task.Format).findIn(args)
		return front.Refuse(task, cmd.Root().FlagErrorFunc()(cmd, err))
	})
	flags := command.Flags()
	flags.VarP((*format)(&task.Format), "format", "f", "write `text`, json or ndjson to stdout")
	flags.StringVar(&schema, "output-schema", "", "give the answer as JSON that fits the JSON Schema in `file`")
	flags.Var((*duration)(&task.Timeout), "timeout", "stop after this `time`, such as 90s or 1h; 0 for no limit")
	flags.Var((*dollars)(&task.MaxCost), "max-cost", "make no more requests once this many US `dollars` are spent")
	flags.StringVar(&worktree, "worktree", "", "work in a new git worktree, with this `name` if given")
	flags.Lookup("worktree").NoOptDefVal = noValue
	o.declareRecord(flags)
	return command
}

func (o *options) declareRecord(flags *pflag.FlagSet) {
	flags.StringVar(&o.launch.Record, "record", "", "record the conversation in `file`, without keys, for --replay")
}

func readSchema(path string) (schema json.RawMessage, err error) {
	text, err := withFile("", "--output-schema", path)
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, usage("--output-schema is blank. Name a file that holds a JSON Schema")
	}
	if err := jsonfile.Decode(path, []byte(text), &schema); err != nil {
		return nil, usage("--output-schema: %w", err)
	}
	return schema, nil
}

type format ports.Format

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(text string) error {
	named := ports.Format(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains([]ports.Format{ports.TextFormat, ports.JSONFormat, ports.NDJSONFormat}, named) {
		return errors.New("it takes text, json or ndjson")
	}
	*f = format(named)
	return nil
}

// findIn takes the format from a command line, whatever is wrong with its other flags.
func (f *format) findIn(args []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.VarP(f, "format", "f", "")
	_ = flags.Parse(args) // the first fault is the one to report
}

// duration is a flag that takes a time with its unit, since a bare number could mean seconds or minutes.
type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }
func (d *duration) Type() string   { return "time" }

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || parsed < 0 {
		return errors.New("it takes a time with its unit, such as 90s, 20m or 1h, or 0 for no limit")
	}
	*d = duration(parsed)
	return nil
}

type dollars float64

func (d *dollars) String() string { return strconv.FormatFloat(float64(*d), 'f', -1, 64) }
func (d *dollars) Type() string   { return "dollars" }

func (d *dollars) Set(text string) error {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if err != nil || amount <= 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return errors.New("it takes an amount above 0, such as 0.50")
	}
	*d = dollars(amount)
	return nil
}
