package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/trestle-iac/trestle/internal/migrate/adopt"
)

func init() { commands = append(commands, adoptCommand) }

func adoptCommand() *cobra.Command {
	var options adopt.Options
	var settings []string
	cmd := &cobra.Command{
		Use:   "adopt --out FOLDER [flags] TERRAFORM-FOLDER",
		Short: "Make a Pulumi project and stack of a Terraform estate",
		Long: "Make a Pulumi project and stack of a Terraform or OpenTofu folder and its state. The stack is made in the backend\n" +
			"that the pulumi on PATH uses. Nothing changes in the cloud or in the Terraform folder.",
		Example: "  trestle adopt --language yaml --stack dev --out ./infra ./terraform\n" +
			"  tofu state pull | trestle adopt --state - --out ../infra .",
		Args: expect(1, "the Terraform folder"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Out == "" {
				return usageError(cmd, errors.New("expected --out"))
			}
			if options.Settings, err = pairs("--set", settings); err != nil {
				return err
			}
			options.Folder, options.Stdin, options.Report, options.Progress = args[0], cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			ctx, stop := outlastSignals(cmd.Context())
			defer stop()
			if term.IsTerminal(int(os.Stdin.Fd())) {
				if options.State == "-" {
					return errors.New("--state - reads a pipe; run `tofu state pull | trestle adopt --state - ...`")
				}
				options.Ask = func(name string, cause error) (string, error) { return askOnTerminal(ctx, name, cause) }
			}
			// The libraries that find a registry trace their work in the standard log.
			log.SetOutput(io.Discard)
			if err = adopt.Run(ctx, options); errors.Is(err, adopt.ErrNoPreview) {
				return errFaults
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Out, "out", "", "the project's `folder`, which must be new or empty")
	flags.StringVar((*string)(&options.Language), "language", "yaml", "the program's `language`: yaml, typescript, python or go")
	flags.StringVar(&options.Stack, "stack", "dev", "the stack's `name`")
	flags.StringVar(&options.Project, "project", "", "the project's `name`, by default that of its folder")
	flags.StringVar(&options.SecretsProvider, "secrets-provider", "", "the `provider` that encrypts the stack's secrets, as for pulumi stack init")
	flags.StringVar(&options.State, "state", "", "the state's `file`, or - for standard input; by default the folder's local state")
	flags.StringArrayVar(&options.Variables.Files, "var-file", nil, "a `file` of variables' values, as for tofu apply")
	flags.StringArrayVar(&options.Variables.Values, "var", nil, "a variable's value, as `NAME=VALUE`")
	flags.StringArrayVar(&settings, "set", nil, "a provider's setting, as `NAME=VALUE`, such as aws.standby.region=eu-west-1")
	flags.BoolVar(&options.AllTypes, "all-types", false, "keep every resource type in the SDK of a large provider")
	flags.BoolVar(&options.SkipPreview, "skip-preview", false, "do not run the program")
	return cmd
}

// outlastSignals keeps a signal from ending the process with a stack half made. An interrupt or a closed terminal cancels
// the context, and a closed pipe only loses the messages.
func outlastSignals(parent context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(parent, signals...)
}

// askOnTerminal does not echo the answer, which may be a credential.
func askOnTerminal(ctx context.Context, name string, cause error) (string, error) {
	terminal := int(os.Stdin.Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "%s cannot be evaluated: %v\nIts value: ", name, cause)
	defer fmt.Fprintln(os.Stderr)
	var answer []byte
	read := make(chan error, 1)
	go func() {
		var err error
		answer, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", errors.Join(context.Cause(ctx), term.Restore(terminal, before))
	case err = <-read:
	}
	if err == nil && len(answer) == 0 {
		err = fmt.Errorf("no value was given for %s", name)
	}
	return string(answer), err
}

// pairs reads the values of a flag that takes NAME=VALUE.
func pairs(flag string, entries []string) (map[string]string, error) {
	values := map[string]string{}
	for _, entry := range entries {
		name, value, found := strings.Cut(entry, "=")
		if !found {
			return nil, fmt.Errorf("%s takes NAME=VALUE", flag)
		}
		values[name] = value
	}
	return values, nil
}
