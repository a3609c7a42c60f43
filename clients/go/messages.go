package firn

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
)

// proof tells a claim's holder from a copy of it.
type proof struct {
	Token       string `json:"token"`
	LastReceipt string `json:"last_receipt"`      // Of the last renewal that was granted.
	Receipt     string `json:"receipt,omitempty"` // Of one that is still unanswered.
}

type grantRequest struct {
	*proof           // For a renewal, as End is.
	End       uint64 `json:"end,string,omitempty"`
	Nonce     string `json:"nonce"`
	TimeMs    int64  `json:"time_ms,omitempty"`
	ReserveMs int64  `json:"reserve_ms"`
	Host      string `json:"host,omitempty"`
	Pid       int    `json:"pid"`
}

type releaseRequest struct {
	proof
	Position uint64 `json:"position,string"`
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
func readGrant(body []byte, nonce string, held *claim) (*grant, *Error) {
	g := &grant{Worker: absent, WorkerBits: absent, Start: absent}
	err := json.Unmarshal(body, g)
	shape, valid := g.Layout.geometry()
	switch {
	case err != nil || !valid || g.Token == "" || g.Worker == absent || g.WorkerBits&^shape.workerMask() != 0 ||
		g.Start >= g.End || g.End&shape.maxSequence() != 0:
		return nil, unavailable("a server's reply is not a grant")
	case g.Nonce != nonce || (held != nil && (g.Token != held.Token || g.Worker != held.worker)):
		return nil, unavailable("a server's reply answers another request; is there a cache in between?")
	}
	return g, nil
}

// randomText comes from the operating system, so that copies of a process get different ones.
func randomText() (string, *Error) {
	var bytes [16]byte
	if _, err := rand.Read(bytes[:]); err != nil {
		return "", failure(ErrInternal, "%v", err)
	}
	return hex.EncodeToString(bytes[:]), nil
}
