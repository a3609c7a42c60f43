// What is particular to Go. The conformance suite checks the protocol.
package firn_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"firn.internal/firn"
)

const epochMs = 1288834974657

// serve grants one window that lasts an hour, and answers every later request with 503.
func serve(t *testing.T) string {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var body struct{ Nonce string }
		if json.NewDecoder(request.Body).Decode(&body) != nil || requests.Add(1) > 1 {
			http.Error(reply, `{"code":"overloaded","detail":"busy"}`, http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintf(reply, `{"nonce":%q,"worker":"3","worker_bits":"12288","token":"t","start":"0",
			"end":"%d","renew_after_ms":900000,"layout":{"epoch_ms":%d,"tick_ms":1,"fields":[
			{"name":"time","bits":41,"shift":22},{"name":"worker","bits":10,"shift":12},
			{"name":"sequence","bits":12,"shift":0}]}}`,
			body.Nonce, (time.Now().Add(time.Hour).UnixMilli()-epochMs)<<12, epochMs)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, config firn.Config) *firn.Generator {
	config.URLs = []string{serve(t)}
	config.RequestTimeout = time.Minute
	config.OnWarning = func(string) {}
	generator, err := firn.Connect(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { generator.Close() })
	return generator
}

func TestNextAllocatesNothingEvenWhenItWaitsForATick(t *testing.T) {
	generator := connect(t, firn.Config{Timeout: 500 * time.Millisecond})
	allocations := testing.AllocsPerRun(20, func() {
		for i := 0; i < 10_000; i++ {
			if _, err := generator.Next(context.Background()); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations in 10,000 calls", allocations)
	}
}

func TestAWaitEndsWithTheContextOrTheTimeout(t *testing.T) {
	var shift atomic.Int64
	generator := connect(t, firn.Config{Timeout: 200 * time.Millisecond,
		Clock: func() time.Time { return time.Now().Add(time.Duration(shift.Load())) }})
	shift.Store(int64(2 * time.Hour))

	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := generator.Next(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
	_, err := generator.Next(context.Background())
	var refusal *firn.Error
	if !errors.Is(err, firn.ErrStoreUnavailable) || !errors.As(err, &refusal) || refusal.RetryAfter <= 0 {
		t.Errorf("a call past the window gave %v", err)
	}
	generator.Close()
	if _, err := generator.Next(context.Background()); !errors.Is(err, firn.ErrClosed) {
		t.Errorf("a call after Close gave %v", err)
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"", "ids:8080", "ftp://ids", "http://app:hunter2@ids"} {
		_, err := firn.Connect(context.Background(), firn.Config{URLs: []string{url}})
		if !errors.Is(err, firn.ErrInvalidArgument) ||
			err.Error() != "firn: invalid_argument: URLs[0] must look like http://host:8080" {
			t.Errorf("%q gave %v", url, err)
		}
	}
}

func TestAnIDIsAStringInJSONAndReadsFromEitherForm(t *testing.T) {
	const id = firn.ID(1050118621198921729)
	text, _ := json.Marshal(map[firn.ID]firn.ID{id: id})
	if string(text) != `{"1050118621198921729":"1050118621198921729"}` {
		t.Errorf("marshalled as %s", text)
	}
	var read []firn.ID
	err := json.Unmarshal([]byte(`["1050118621198921729", 1050118621198921729, null]`), &read)
	if err != nil || read[0] != id || read[1] != id || read[2] != 0 {
		t.Errorf("read %v, %v", read, err)
	}
	for _, bad := range []string{`[1.05e18]`, `["-1"]`, `["01"]`, `[""]`, `["9223372036854775808"]`} {
		if err := json.Unmarshal([]byte(bad), &read); !errors.Is(err, firn.ErrInvalidArgument) {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}

func TestAnIDGoesThroughDatabaseSQL(t *testing.T) {
	const id = firn.ID(1050118621198921729)
	value, err := driver.DefaultParameterConverter.ConvertValue(id)
	if err != nil || value != int64(id) {
		t.Errorf("the driver gets %#v, %v", value, err)
	}
	for _, column := range []any{value, id.String(), []byte(id.String())} {
		var read firn.ID
		if err := sql.Scanner(&read).Scan(column); err != nil || read != id {
			t.Errorf("%T gave %v, %v", column, read, err)
		}
	}
	for _, column := range []any{nil, float64(id)} {
		if new(firn.ID).Scan(column) == nil {
			t.Errorf("%T was taken", column)
		}
	}
}
