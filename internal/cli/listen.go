package cli

import (
	"crypto/tls"
	"net"
	"strconv"

	"github.com/patchbay/patchbay/internal/auth"
	"github.com/patchbay/patchbay/internal/gateway"
	"github.com/patchbay/patchbay/internal/weburl"
)

// loopbackByDefault gives an address that has no host, or is only a port, the loopback interface.
func loopbackByDefault(given string) (string, error) {
	address := weburl.OnLoopbackByDefault(given)
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", usagef("--http %q has no port. Give one, such as 8931 or localhost:8931.", given)
	}
	return address, nil
}

// gate returns the gate that the config's [team] table describes.
func (a *app) gate(g *gateway.Gateway, withTokens bool) (gate *auth.Gate, err error) {
	gate = &auth.Gate{Team: g.Config().Team}
	var provider *auth.Provider
	if err = gate.Team.Err; err == nil {
		provider, err = auth.NewProvider(gate.Team)
	}
	if err != nil {
		return nil, usagef("[team] in %s cannot be used: %w.", g.Config().File, err)
	}
	if !withTokens {
		return gate, nil
	}
	opts, err := a.locate()
	if err != nil {
		return nil, err
	}
	gate.Verifier = &auth.Verifier{Tokens: auth.Tokens{Store: g.Store()}, Provider: provider}
	gate.Verifier.Owner, err = auth.OwnerToken(opts.Vault)
	return gate, err
}

// listen opens an address that gate allows, with the team's certificate if it has one.
func listen(gate *auth.Gate, address string) (listener net.Listener, scheme string, err error) {
	if err := gate.CheckAddress(address); err != nil {
		return nil, "", usagef("%w.", err)
	}
	var secure *tls.Config
	if team := gate.Team; team.TLSCert != "" {
		if secure, err = auth.TLS(team.TLSCert, team.TLSKey); err != nil {
			return nil, "", usagef("%w.", err)
		}
	}
	if listener, err = net.Listen("tcp", address); err != nil {
		return nil, "", usagef("%w. Give --http a free port, or HOST:PORT.", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https", nil
	}
	return listener, "http", nil
}
