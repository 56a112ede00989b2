package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

const seaweedVersion = "4.18"

// The key test-key may do anything, and writer-key may only write.
const s3Identities = `{"identities": [
	{"name": "test", "actions": ["Admin", "Read", "Write", "List"], "credentials": [{"accessKey": "test-key", "secretKey": "test-secret"}]},
	{"name": "writer", "actions": ["Write"], "credentials": [{"accessKey": "writer-key", "secretKey": "test-secret"}]}]}`

// S3Env has the variables that make the AWS SDK use the test server's credentials, and look for no others.
var S3Env = map[string]string{
	"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
	"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
}

// weed returns SeaweedFS's program: the one on PATH, or else conda-forge's, kept with the stack's other servers.
func weed() (string, error) {
	if path, err := exec.LookPath("weed"); err == nil {
		return path, nil
	}
	tools := os.Getenv("STACK_TOOLS")
	if tools == "" {
		return "", errors.New("STACK_TOOLS is not set; run `make up`, and then: . .stack/env")
	}
	prefix := filepath.Join(tools, "seaweedfs-"+seaweedVersion)
	path := filepath.Join(prefix, "bin", "weed")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	output, err := exec.Command("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		"seaweedfs="+seaweedVersion).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("S3 needs weed on PATH, or micromamba to install it: %w\n%s", err, output)
	}
	return path, nil
}

// StartS3 runs SeaweedFS on loopback, with its data and its log in dir, and returns a bucket's URL. S3Env must be set.
func StartS3(dir string) (url string, stop func(), err error) {
	program, err := weed()
	if err != nil {
		return "", nil, err
	}
	identities := filepath.Join(dir, "s3.json")
	if err := os.WriteFile(identities, []byte(s3Identities), 0o600); err != nil {
		return "", nil, err
	}
	args := []string{"server",
		"-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-volume.minFreeSpace=0", "-s3", "-s3.config=" + identities, "-s3.port.iceberg=0",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"}
	ports := map[string]int{}
	for _, port := range []string{"master.port", "volume.port", "filer.port", "s3.port"} {
		for _, name := range []string{port, port + ".grpc"} {
			if ports[name], err = stacktest.FindPort(); err != nil {
				return "", nil, err
			}
			args = append(args, fmt.Sprintf("-%s=%d", name, ports[name]))
		}
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return "", nil, err
	}
	defer log.Close()
	server := exec.Command(program, args...)
	server.Dir, server.Stdout, server.Stderr = dir, log, log
	dieWithParent(server)
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = server.Process.Kill(), server.Wait() }

	url = fmt.Sprintf("s3://sluice?region=us-east-1&use_path_style=true&endpoint=http://127.0.0.1:%d", ports["s3.port"])
	if wait.Within(wait.Patience, func() bool { err = makeBucket(url, ports["filer.port"]); return err == nil }) {
		return url, stop, nil
	}
	stop()
	text, _ := os.ReadFile(log.Name())
	return "", nil, fmt.Errorf("SeaweedFS did not start: %w\n%s", err, text[max(len(text)-3000, 0):])
}

// makeBucket returns nil once the bucket takes a blob. A folder under /buckets is a bucket.
func makeBucket(url string, filerPort int) error {
	response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/buckets/sluice/", filerPort), "", nil)
	if err != nil {
		return err
	}
	response.Body.Close()
	bucket, err := blobs.Open(context.Background(), url)
	if err != nil {
		return err
	}
	defer bucket.Close()
	return bucket.WriteAll(context.Background(), "probe", []byte("x"), nil)
}
