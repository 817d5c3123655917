package fetch_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"

	"github.com/skillvet/skillvet/fetch"
)

func ExampleOpen() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "Review the change.\n")
	}))
	defer server.Close()

	src, err := fetch.Open(context.Background(), server.URL+"/plugin/agents/review.md", fetch.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer src.Close()

	names, _ := fs.Glob(src, "*/*.md")
	fmt.Println(src.Origin.Kind, names)
	// Output: http [agents/review.md]
}
