package released

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
)

// server is today's binary, running on a fixture.
type server struct {
	*client.Client
	approver *client.Client
	ids      ids
}

var revealed = client.Read{Reveal: true}

// exercise starts a fixture's cluster, and uses all that the release left in it. That changes the fixture.
func exercise(t *testing.T, f fixture) {
	process := f.Start("")
	approver, err := client.New(process.URL, approverToken)
	require.NoError(t, err)
	s := &server{process.Admin, approver, f.ids}
	t.Run("read revisions", s.readRevisions)
	t.Run("read history", s.readHistory)
	t.Run("download the export", s.downloadExport)
	t.Run("finish the cut-off import", s.finishCutOff)
	t.Run("apply the preview", s.applyPreview)
	t.Run("read the failed import", s.readFailed)
	t.Run("download its fix-it workbook", s.downloadFixIt)
	t.Run("retry the failed import", s.retryFailed)
	t.Run("repeat an upload", s.repeatUpload)
	t.Run("roll back", s.rollBack)
	if f.Proposal != "" {
		t.Run("read the audit log", s.readAudit)
		t.Run("read messages in Chinese", s.readChinese)
		t.Run("approve the proposals", s.approveProposals)
		t.Run("bring the retired namespace back", s.undoRetirement)
	}
}

func (s *server) readRevisions(t *testing.T) {
	assert.Equal(t, []string{
		`revision 4`,
		`v4 cache.ttl=60s hot`,
		`v4 db.password masked secret`,
		`v1 greeting=你好, "world" "问候语"`,
		`v4 pool.size=20 "More connections"`,
		`v2 smtp.login masked secret`,
	}, s.items(t, "billing", "prod", client.Read{}))
	assert.Equal(t, []string{
		`revision 1`,
		`v1 db.password=first-password secret`,
		`v1 greeting=你好, "world" "问候语"`,
		`v1 legacy.flag=on`,
		`v1 pool.size=10 "Connections" hot`,
		`v1 smtp.login=open-at-first`,
		`v1 tax.rate=0.20 "VAT" hot`,
	}, s.items(t, "billing", "prod", client.Read{Revision: 1, Reveal: true}))

	early, err := s.Item(t.Context(), "billing", "prod", "smtp.login", client.Read{Revision: 1})
	require.NoError(t, err)
	assert.Nil(t, early.Value, "a key that is secret now is masked in its earlier versions")
	assert.Equal(t, s.ids.First, early.ImportID)
}

func (s *server) readHistory(t *testing.T) {
	assert.Equal(t, []string{"v3 legacy.flag deleted by admin", "v1 legacy.flag=on by admin"}, s.history(t, "legacy.flag", false))
	assert.Equal(t, []string{"v2 smtp.login masked secret by admin", "v1 smtp.login masked by admin"}, s.history(t, "smtp.login", false))
	assert.Equal(t, []string{
		"v2 smtp.login=secret-now secret by admin", "v1 smtp.login=open-at-first by admin",
	}, s.history(t, "smtp.login", true))
	assert.Equal(t, []string{
		`added: none -> cache.ttl=60s hot`,
		`updated: db.password masked secret -> db.password masked secret`,
		`updated: pool.size=10 "Connections" hot -> pool.size=20 "More connections"`,
		`deleted: tax.rate=0.20 "VAT" hot -> none`,
	}, s.changes(t, s.ids.Second, false))
}

func (s *server) downloadExport(t *testing.T) {
	task, err := s.Task(t.Context(), s.ids.Export, 0)
	require.NoError(t, err)
	var content bytes.Buffer
	file, err := s.Download(t.Context(), task, &content)
	require.NoError(t, err)
	assert.Equal(t, 5, file.Rows)
	assert.Equal(t, "\ufeffapp,env,key,value,description,hot reload,secret,version,escaped (sluice)\r\n"+
		"billing,prod,cache.ttl,60s,,true,false,4,\r\n"+
		"billing,prod,db.password,******,,false,true,4,\r\n"+
		"billing,prod,greeting,\"你好, \"\"world\"\"\",问候语,false,false,1,\r\n"+
		"billing,prod,pool.size,20,More connections,false,false,4,\r\n"+
		"billing,prod,smtp.login,******,,false,true,2,\r\n", content.String())
}

func (s *server) repeatUpload(t *testing.T) {
	imp, err := s.Import(t.Context(), secondUpload(t))
	require.NoError(t, err)
	assert.Equal(t, s.ids.Second, imp.ID, "the release's idempotency key was forgotten")
}
