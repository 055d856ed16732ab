package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay/patchbay/internal/config"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/schema"
	"github.com/patchbay/patchbay/internal/servers/sql"
	"github.com/patchbay/patchbay/internal/setup"
)

type addOptions struct {
	planOptions
	url, builtin string
	env, headers []string
	replace      bool
}

func (a *app) addCommand() *cobra.Command {
	o := &addOptions{planOptions: planOptions{app: a}}
	cmd := &cobra.Command{
		Use:   "add NAME [key=value…] (-- COMMAND… | --url URL | --builtin KIND)",
		Short: "Add a server to Patchbay's config",
		Long: "Add a server to Patchbay's config, once it has answered. Each key=value sets a key of its table. " +
			"Tokens are stored as secrets, and the config refers to them.",
		Example: `  patchbay add tickets --env 'TICKETS_TOKEN=${TICKETS_TOKEN}' -- npx -y @acme/tickets-mcp
  patchbay add wiki --url https://wiki.example.com/mcp bearer_token_env_var=WIKI_TOKEN
  patchbay add notes --builtin files roots=~/notes write=true`,
		Args:              takes(1, anyNumber),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			var command []string
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, command = args[:dash], args[dash:]
			}
			server, err := o.server(args, command)
			if err != nil {
				return err
			}
			return o.carryOut(cmd.Context(), func(p *setup.Plan) error { return p.Add(cmd.Context(), server, o.replace) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.url, "url", "", "the `address` of a remote server")
	flags.StringVar(&o.builtin, "builtin", "", "a built-in `kind`: system, files, sql, github, browser, docs or openapi")
	flags.StringArrayVarP(&o.env, "env", "e", nil, "a variable for the command, as `NAME=value`, or NAME to pass Patchbay's on")
	flags.StringArrayVarP(&o.headers, "header", "H", nil, "an HTTP header, as `'Name: value'`")
	flags.BoolVar(&o.replace, "replace", false, "replace a server of the same name")
	flags.BoolVar(&o.noCheck, "no-check", false, "add the server without starting it")
	completeFlag(cmd, "builtin", completeFrom(gateway.BuiltinKinds))
	o.dryRunFlag(cmd)
	return cmd
}

func (o *addOptions) server(args, command []string) (*config.Server, error) {
	if len(args) == 0 || !regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@/:-]*$`).MatchString(args[0]) {
		return nil, usagef("the server needs a name of letters, digits, - and _, as in `patchbay add tickets -- COMMAND`.")
	}
	if kinds := slices.DeleteFunc([]string{o.url, o.builtin, strings.Join(command, "")}, func(s string) bool { return s == "" }); len(kinds) != 1 {
		return nil, usagef("give exactly one of -- COMMAND, --url URL and --builtin KIND, as in `patchbay add %s -- npx -y PACKAGE`.", args[0])
	}
	s := &config.Server{URL: o.url, Builtin: o.builtin}
	if len(command) > 0 {
		s.Command, s.Args = command[0], append([]string(nil), command[1:]...)
	}
	for _, variable := range o.env {
		if name, value, ok := strings.Cut(variable, "="); ok {
			s.Env = withScalar(s.Env, name, value)
		} else {
			s.EnvVars = append(s.EnvVars, name)
		}
	}
	for _, header := range o.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return nil, usagef("a --header has no colon. Write it as in --header 'Authorization: Bearer ${TOKEN}'.")
		}
		s.Headers = withScalar(s.Headers, strings.TrimSpace(name), strings.TrimSpace(value))
	}
	pairs, err := parsePairs(args[1:])
	if err != nil {
		return nil, err
	}
	if s, err = config.ParseServer(args[0], withPairs(s.Entry(), pairs, schema.Compile(config.ServerSchema()))); err != nil {
		return nil, withCode(exitUsage, err)
	}
	for _, root := range s.Roots {
		if dir, _ := filepath.Abs(root); !filepath.IsAbs(root) && config.TooBroad(dir) {
			return nil, usagef("roots=%s is all of %s, which is too broad to serve unless it is named. Run this in a project's folder, or write roots=%[2]s if you mean it.", root, dir)
		}
	}
	anchor(s)
	return s, nil
}

func withScalar(m map[string]config.Scalar, name, value string) map[string]config.Scalar {
	if m == nil {
		m = map[string]config.Scalar{}
	}
	m[name] = config.Scalar(value)
	return m
}

// anchor makes paths mean what they do here, since hosts start Patchbay in other folders.
func anchor(s *config.Server) {
	here := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil && !filepath.IsAbs(path)
	}
	s.DSN = sql.Bare(s.DSN)
	paths := []*string{&s.Cwd, &s.DSN, &s.Spec}
	for i := range s.Roots {
		paths = append(paths, &s.Roots[i])
	}
	if filepath.Base(s.Command) != s.Command {
		paths = append(paths, &s.Command)
	}
	for _, path := range paths {
		if here(*path) {
			*path, _ = filepath.Abs(*path)
		}
	}
	if s.Cwd == "" && slices.ContainsFunc(s.Args, here) {
		s.Cwd, _ = os.Getwd()
	}
}
