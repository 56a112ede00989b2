//go:build stack

package ops

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func TestVaultsTokenIsRenewedAndEachKeyHasItsOwnEngine(t *testing.T) {
	t.Parallel()
	vault := stacktest.StartVault(t)
	vault.Run("secrets", "enable", "-path=other", "transit")
	c := cluster.Embedded(t, append(vault.Env, "SLUICE_SECRETS_KEY=hashivault://sluice")...)
	output(t, c.Command("set", "shop", "prod", "db.password", "hunter2"))
	c.Env = append(c.Env, "SLUICE_SECRETS_OLD_KEY=hashivault://sluice", "SLUICE_SECRETS_KEY=hashivault://sluice?engine=other")
	require.Contains(t, output(t, c.Command("rekey")), "Moved to the new master key")
	vault.Run("secrets", "disable", "transit")

	policy := filepath.Join(t.TempDir(), "policy.hcl")
	require.NoError(t, os.WriteFile(policy, []byte(`path "other/*" { capabilities = ["update"] }`), 0o600))
	vault.Run("policy", "write", "sluice", policy)
	const period = 12 * time.Second
	c.Env = append(c.Env, "VAULT_SERVER_TOKEN="+vault.Run("token", "create", "-policy=sluice", "-period="+period.String(), "-field=token"))
	ends := time.Now().Add(period + time.Second)
	server := c.Start("")
	time.Sleep(time.Until(ends))
	require.Zero(t, server.Stop())
	require.NotContains(t, server.Log(), "Vault's token")
	require.Equal(t, "hunter2\n", output(t, c.Command("get", "shop", "prod", "db.password", "--reveal")))
}

func TestASilentVaultStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	c := cluster.Embedded(t, "VAULT_SERVER_URL=http://"+silent.Addr().String(), "VAULT_SERVER_TOKEN=x", "SLUICE_SECRETS_KEY=hashivault://sluice")
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	var said strings.Builder
	serve := c.Command("serve", "--listen", address)
	serve.Stderr = &said
	require.NoError(t, serve.Start())
	wait.Until(t, "/readyz names it", func() bool {
		_, body := get("http://" + address + "/readyz")
		return strings.Contains(body, "key service")
	})
	require.Error(t, serve.Wait())
	require.Regexp(t, `(?s)needs the key service.*secrets.key cannot be used.*deadline exceeded`, said.String())
}

func TestAMistypedKMSAliasStopsTheStart(t *testing.T) {
	t.Parallel()
	// As in AWS's, decrypting needs no key's name, since the ciphertext has that.
	kms := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked map[string]any
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		if name, isNamed := asked["KeyId"]; isNamed && name != "alias/sluice" {
			http.Error(w, `{"__type": "NotFoundException", "message": "the alias is not found"}`, http.StatusBadRequest)
			return
		}
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"CiphertextBlob": asked["Plaintext"], "Plaintext": asked["CiphertextBlob"]}))
	}))
	defer kms.Close()
	key := func(alias string) string {
		return "SLUICE_SECRETS_KEY=awskms://alias/" + alias + "?region=us-east-1&endpoint=" + kms.URL
	}
	c := cluster.Embedded(t, "AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b", "AWS_EC2_METADATA_DISABLED=true", key("sluice"))
	output(t, c.Command("set", "shop", "prod", "db.password", "hunter2"))
	require.Equal(t, "hunter2\n", output(t, c.Command("get", "shop", "prod", "db.password", "--reveal")))
	c.Env = append(c.Env, key("sluise"))
	_, stderr, status := c.Run("get")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "the alias is not found")
}
