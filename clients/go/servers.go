package firn

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const largestReply = 4 << 20

// servers sends each request to the server that last answered well.
type servers struct {
	config  *Config
	client  http.Client
	bases   []string
	current atomic.Uint32
}

func newServers(config *Config, first uint32) (*servers, *Error) {
	s := &servers{config: config}
	if config.HTTPClient != nil {
		s.client = *config.HTTPClient
	}
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	root := "/v1"
	if config.Namespace != "" {
		root += "/namespaces/" + url.PathEscape(config.Namespace)
	}
	for i, text := range config.URLs {
		base, err := url.Parse(strings.TrimSpace(text))
		if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" ||
			base.User != nil || base.RawQuery != "" || base.Fragment != "" {
			return nil, failure(ErrInvalidArgument, "URLs[%d] must look like http://host:8080", i)
		}
		s.bases = append(s.bases, strings.TrimRight(base.String(), "/")+root)
	}
	if len(s.bases) == 0 {
		return nil, failure(ErrInvalidArgument, "URLs needs at least one server")
	}
	s.current.Store(first % uint32(len(s.bases)))
	return s, nil
}

// post asks one server, and moves to the next after a failure other than a 409. accept judges the
// body of a successful reply.
func (s *servers) post(ctx context.Context, path string, body any, accept func([]byte) *Error) *Error {
	index := s.current.Load()
	reply, err := s.send(ctx, s.bases[index]+path, body)
	if err == nil {
		err = accept(reply)
	}
	if err != nil && err.status != http.StatusConflict {
		s.current.CompareAndSwap(index, (index+1)%uint32(len(s.bases)))
	}
	return err
}

func (s *servers) send(ctx context.Context, address string, body any) ([]byte, *Error) {
	ctx, cancel := context.WithTimeout(ctx, s.config.RequestTimeout)
	defer cancel()
	text, err := json.Marshal(body)
	if err != nil {
		return nil, failure(ErrInternal, "%v", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(text))
	if err != nil {
		return nil, failure(ErrInvalidArgument, "%v", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if s.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.config.Token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, unavailable("%v", err)
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(io.LimitReader(response.Body, largestReply)); err != nil {
		return nil, unavailable("%s: %v", address, err)
	}
	if response.StatusCode/100 == 2 {
		return text, nil
	}
	return nil, refusal(address, response.StatusCode, text)
}

func unavailable(format string, arguments ...any) *Error {
	return failure(ErrStoreUnavailable, format, arguments...).after(time.Second)
}

func refusal(address string, status int, body []byte) *Error {
	var problem struct {
		Code   Code
		Detail string
	}
	_ = json.Unmarshal(body, &problem) // A proxy's error page has neither.
	err := unavailable("%s answered %d: %s", address, status, problem.Detail)
	err.status = status
	if status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests {
		err.Code, err.RetryAfter = ErrInvalidArgument, 0
	}
	if problem.Code.known() {
		err.Code = problem.Code
	}
	return err
}

// pauseAfter is how long to wait after so many failures in a row: nothing until all have failed.
func (s *servers) pauseAfter(failures int) time.Duration {
	if failures%len(s.bases) != 0 {
		return 0
	}
	full := least(50*time.Millisecond<<least(uint(failures/len(s.bases)-1), 5), time.Second)
	return full/2 + time.Duration(rand.Int63n(int64(full/2)))
}

// persist posts until it succeeds, the failure is final, or ctx ends. It gives the last failure.
func (s *servers) persist(ctx context.Context, path string, body any, accept func([]byte) *Error) *Error {
	var last *Error
	for failures := 1; ; failures++ {
		err := s.post(ctx, path, body, accept)
		if err == nil || err.RetryAfter == 0 {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !sleep(ctx, s.pauseAfter(failures), nil) {
			return last
		}
	}
}

// sleep ends early if wake is signalled. It gives false if ctx has ended.
func sleep(ctx context.Context, length time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
