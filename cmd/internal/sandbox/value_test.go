package sandbox

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/skillvet/skillvet/vet"
)

// A field of a kind that cannot be sent makes this fail.
func TestEveryReportSurvivesTheWire(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 50 {
		sent, ok := quick.Value(reflect.TypeFor[vet.Report](), random)
		if !ok {
			t.Fatal("cannot make a report")
		}
		var e encoder
		e.value(sent)
		var got vet.Report
		d := decoder{buf: e.buf}
		if d.value(reflect.ValueOf(&got).Elem()); d.failed || len(d.buf) > 0 || !reflect.DeepEqual(got, sent.Interface()) {
			t.Fatalf("got %+v, want %+v", got, sent)
		}
		cut := decoder{buf: e.buf[:random.Intn(len(e.buf))]}
		if cut.value(reflect.ValueOf(new(vet.Report)).Elem()); !cut.failed {
			t.Fatal("a report that was cut short was taken")
		}
	}
}
