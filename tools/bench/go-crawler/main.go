// The peer of the adstxt-crawl benchmark, and the web server that both crawlers fetch from.
//
//	go-crawler serve FOLDER HTTP-ADDRESS HTTPS-ADDRESS
//	go-crawler crawl FOLDER HTTP-ADDRESS HTTPS-ADDRESS OUTPUT
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// siteN.co.uk gets one of the files, and an account of its own.
func serve(folder, httpAddress, httpsAddress string) {
	var files [][]byte
	for _, name := range must(filepath.Glob(folder + "/*.ads")) {
		files = append(files, must(os.ReadFile(name)))
	}
	http.HandleFunc("/ads.txt", func(w http.ResponseWriter, r *http.Request) {
		number := must(strconv.Atoi(strings.Trim(r.Host, "site.couk")))
		own := fmt.Sprintf("own.example, pub-%d, DIRECT\n", number)
		file := files[number%len(files)]
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Length", strconv.Itoa(len(own)+len(file)))
		io.WriteString(w, own)
		w.Write(file)
	})
	go func() { log.Fatal(http.ListenAndServe(httpAddress, nil)) }()
	log.Fatal(http.ListenAndServeTLS(httpsAddress, folder+"/web.pem", folder+"/web.key", nil))
}

// Appends a line for each distinct record.
func parse(output []byte, start string, body *bufio.Reader, seen map[[3]string]bool) []byte {
	reader := csv.NewReader(body)
	reader.Comment, reader.FieldsPerRecord = '#', -1
	reader.LazyQuotes, reader.ReuseRecord = true, true
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return output
		}
		var fields [4]string
		for i, field := range must(row, err) {
			text, _, hasComment := strings.Cut(field, "#")
			if i < len(fields) {
				fields[i] = strings.TrimSpace(text)
			}
			if hasComment {
				break
			}
		}
		key := [3]string{strings.ToLower(fields[0]), fields[1], strings.ToUpper(fields[2])}
		if key[1] == "" || (key[2] != "DIRECT" && key[2] != "RESELLER") || seen[key] {
			continue
		}
		seen[key] = true
		output = append(output, start...)
		for _, field := range [...]string{key[0], key[1], key[2], fields[3]} {
			output = append(append(output, ','), field...)
		}
		output = append(output, '\n')
	}
}

func crawl(folder, httpAddress, httpsAddress, outputPath string) {
	debug.SetGCPercent(400)
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(must(os.ReadFile(folder + "/web.pem")))
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{
		DialContext: func(ctx context.Context, network, site string) (net.Conn, error) {
			if strings.HasSuffix(site, ":443") {
				return (&net.Dialer{}).DialContext(ctx, network, httpsAddress)
			}
			return (&net.Dialer{}).DialContext(ctx, network, httpAddress)
		},
		TLSClientConfig:   &tls.Config{RootCAs: authorities, CurvePreferences: []tls.CurveID{tls.X25519}},
		DisableKeepAlives: true,
	}}
	output := must(os.Create(outputPath))
	domains := make(chan string, 500)
	var workers sync.WaitGroup
	for i := 0; i < 500; i++ {
		workers.Add(1)
		go func() {
			defer workers.Done()
			var lines []byte
			body, seen := bufio.NewReaderSize(nil, 64<<10), map[[3]string]bool{}
			for domain := range domains {
				response, err := client.Get("https://" + domain + "/ads.txt")
				if err != nil {
					response = must(client.Get("http://" + domain + "/ads.txt"))
				}
				for key := range seen {
					delete(seen, key)
				}
				body.Reset(response.Body)
				lines = parse(lines[:0], time.Now().UTC().Format("2006-1-02 15:04:05,")+domain, body, seen)
				response.Body.Close()
				must(output.Write(lines))
			}
		}()
	}
	for _, domain := range strings.Fields(string(must(os.ReadFile(folder + "/domains.txt")))) {
		domains <- domain
	}
	close(domains)
	workers.Wait()
	must(0, output.Sync())
}

func main() {
	if args := os.Args[2:]; os.Args[1] == "serve" {
		serve(args[0], args[1], args[2])
	} else {
		crawl(args[0], args[1], args[2], args[3])
	}
}
