//go:build live

package live

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

func TestLiveActionOfTheTestProvider(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	p := livetest.NewProject(t, "TESTPROVIDER_DIR="+store)
	p.Plugin("testprovider", livetest.Build(t, "testprovider/cmd/pulumi-resource-testprovider"))
	requireRuns := func(want int) {
		t.Helper()
		records, err := filepath.Glob(filepath.Join(store, "purge", "*.json"))
		require.NoError(t, err)
		require.Len(t, records, want)
	}
	program := func(first string) {
		p.Program(`resources:
  first: {type: "testprovider:PurgeAction", properties: ` + first + `}
  second: {type: "testprovider:PurgeAction", properties: {paths: [/after], triggers: "${first.runId}"}}`)
	}

	program(`{paths: ["/*", /b], delayMs: 1100, triggers: {fn::secret: hunter2-key}}`)
	require.Contains(t, p.Preview().Require(t, creates("first", "second")).Stderr, "The whole cache will be cleared")
	requireRuns(0)
	seconds := map[string]int{}
	for _, event := range p.Up().Require(t, creates("first", "second")).Events {
		if event.DiagnosticEvent != nil {
			seconds[strings.TrimSpace(event.DiagnosticEvent.Message)] = event.Timestamp
		}
	}
	require.NotZero(t, seconds["Clearing /*"])
	require.Less(t, seconds["Clearing /*"], seconds["Clearing /b"], "progress is shown as it comes")
	p.Up().Require(t, nil)
	p.Refresh().Require(t, nil)
	requireRuns(2)
	p.RequireNotStored("hunter2-key")

	program(`{paths: [/a], workerId: nobody}`)
	for range 2 {
		_, err := p.Try("up", "--yes", "--skip-preview")
		require.ErrorContains(t, err, "There is no worker nobody")
	}
	program(`{paths: [/a]}`)
	p.Up().Require(t, changes{"first": "update", "second": "update"})
	p.Destroy().Require(t, changes{"first": "delete", "second": "delete"})
	requireRuns(4)
}

func TestLiveActionPublishesToSNS(t *testing.T) {
	t.Parallel()
	server := livetest.StartMoto(t)
	p := livetest.NewProject(t, server.Env...)
	p.AddPackage(livetest.Build(t, "cmd/pulumi-resource-trestle"), livetest.ProviderBinary(t, "aws"), "--include", "aws_sns_topic,aws_sns_publish")
	p.Program(`resources:
  topic: {type: "aws:SnsTopic"}
  announce: {type: "aws:SnsPublishAction", properties: {topicArn: "${topic.arn}", message: deployed}}`)

	post := func(path string) {
		response, err := http.Post(server.URL+path, "", nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	post("/moto-api/recorder/reset-recording")
	post("/moto-api/recorder/start-recording")
	published := func() (count int) {
		response, err := http.Get(server.URL + "/moto-api/recorder/download-recording")
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		for requests := json.NewDecoder(response.Body); requests.More(); {
			var request struct{ Body []byte }
			require.NoError(t, requests.Decode(&request))
			if strings.Contains(string(request.Body), "Action=Publish&Message=deployed") {
				count++
			}
		}
		return count
	}

	p.Preview().Require(t, creates("topic", "announce"))
	require.Zero(t, published())
	require.Contains(t, p.Up().Require(t, creates("topic", "announce")).Stderr, "published successfully")
	p.Up().Require(t, nil)
	require.Equal(t, 1, published())
}
