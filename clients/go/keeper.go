package firn

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"
)

const betweenRenewals = 50 * time.Millisecond

type claimRequest struct {
	Nonce     string `json:"nonce"`
	TimeMs    int64  `json:"time_ms"`
	ReserveMs int64  `json:"reserve_ms"`
	Host      string `json:"host,omitempty"`
	Pid       int    `json:"pid"`
	Token     string `json:"token,omitempty"`
	End       uint64 `json:"end,string,omitempty"`
}

type grant struct {
	Nonce        string `json:"nonce"`
	Worker       uint64 `json:"worker,string"`
	WorkerBits   uint64 `json:"worker_bits,string"`
	Token        string `json:"token"`
	Start        uint64 `json:"start,string"`
	End          uint64 `json:"end,string"`
	RenewAfterMs int64  `json:"renew_after_ms"`
	Skewed       bool   `json:"skewed"`
	Layout       Layout `json:"layout"`
}

// A member that is missing keeps this value, which no server sends.
const absent = ^uint64(0)

// readGrant refuses whatever is not the whole answer to this very request.
func readGrant(body []byte, request *claimRequest, held *grant) (*grant, *Error) {
	g := &grant{Worker: absent, WorkerBits: absent, Start: absent}
	err := json.Unmarshal(body, g)
	shape, valid := g.Layout.geometry()
	switch {
	case err != nil || !valid || g.Token == "" || g.Worker == absent || g.WorkerBits == absent ||
		g.Start >= g.End || g.End&shape.maxSequence() != 0:
		return nil, unavailable("a server's reply is not a grant")
	case g.Nonce != request.Nonce || (held != nil && (g.Token != held.Token || g.Worker != held.Worker)):
		return nil, unavailable("a server's reply answers another request; is there a cache in between?")
	}
	return g, nil
}

// keep claims and renews until ctx ends. It is the only goroutine that changes the claim.
func (g *Generator) keep(ctx context.Context) {
	defer close(g.keeperDone)
	opened := steady()
	failures, refusals := 0, 0
	for ctx.Err() == nil {
		sent := steady()
		reserve := g.config.Reserve
		if reserve == 0 { // It starts small, so that a crash loop holds few numbers.
			reserve = least(most(4*(sent-opened), 10*time.Second), 5*time.Minute)
		}
		granted, err := g.ask(ctx, reserve)
		switch {
		case err == nil:
			failures, refusals = 0, 0
			due := sent + time.Duration(granted.RenewAfterMs)*time.Millisecond
			_ = sleep(ctx, betweenRenewals, nil) && sleep(ctx, due-steady(), g.renewNow)
		case ctx.Err() != nil:
		case err.status == http.StatusConflict && g.claim != nil:
			g.update(func() { g.issuer.stop(); g.issuer.end, g.claim, g.problem = 0, nil, err })
			g.warn("claiming another worker number: %s", err.Message)
		default:
			if refusals++; err.RetryAfter != 0 || err.status == http.StatusConflict {
				refusals = 0
			}
			g.update(func() { g.problem, g.hopeless = err, refusals >= len(g.servers.bases) })
			if failures++; failures == len(g.servers.bases) {
				g.warn("no server grants a window: %s", err.Message)
			}
			sleep(ctx, g.servers.pauseAfter(failures), nil)
		}
	}
}

// ask sends one claim or renewal. Only a grant changes the window (I1, I4).
func (g *Generator) ask(ctx context.Context, reserve time.Duration) (*grant, *Error) {
	var nonce [16]byte
	if _, err := rand.Read(nonce[:]); err != nil {
		return nil, failure(ErrInternal, "%v", err)
	}
	host, _ := os.Hostname()
	wall := g.config.wall()
	offset := wall - steady()
	request := claimRequest{Nonce: hex.EncodeToString(nonce[:]), TimeMs: wall.Milliseconds(),
		ReserveMs: reserve.Milliseconds(), Host: host, Pid: os.Getpid()}
	path := "/claims"
	if g.claim != nil {
		path = fmt.Sprintf("/claims/%d/renew", g.claim.Worker)
		request.Token, request.End = g.claim.Token, g.issuer.end
	}

	var granted *grant
	err := g.servers.post(ctx, path, request, func(body []byte) (err *Error) {
		if granted, err = readGrant(body, &request, g.claim); err != nil {
			return err
		}
		if shape, _ := granted.Layout.geometry(); g.layout != nil && shape != g.issuer.geometry {
			return failure(ErrLayoutMismatch, "a server has another layout than the first one had")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if granted.Skewed && g.claim != nil && !g.claim.Skewed {
		g.warn("this host's clock is far from the server's")
	}
	g.update(func() { g.adopt(granted, offset) })
	return granted, nil
}

func (g *Generator) adopt(granted *grant, offset time.Duration) {
	s := &g.issuer
	if g.layout == nil {
		g.layout = &granted.Layout
		s.geometry, _ = granted.Layout.geometry()
		s.run.step = 1 << s.geometry.sequenceShift
		s.run.sequenceMask = s.geometry.maxSequence() << s.geometry.sequenceShift
	}
	if g.claim == nil {
		s.begin(granted)
	}
	s.end = most(s.end, granted.End)
	if !granted.Skewed && offset-s.clock.offset > g.config.ForwardTolerance {
		s.clock.offset = offset // The server has vouched for the clock.
	}
	g.claim, g.problem = granted, nil
}
