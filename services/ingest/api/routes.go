// Package api is ingest's routes: those that change configuration, and those about imports and the audit log.
// It checks who may see or act on an import. The pipeline checks each row.
package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/workbook"
)

// routes are the service's HTTP handlers.
type routes struct{ *ingest.Service }

// Routes registers them.
func Routes(api *httpapi.API, s *ingest.Service) {
	r, op := routes{s}, httpapi.Op
	accepted := func(o huma.Operation) huma.Operation { o.DefaultStatus = http.StatusAccepted; return o }

	upload := accepted(op("createImport", "POST /imports", "Import a spreadsheet or config files"))
	httpapi.Route(api, upload, r.upload)
	api.DescribeUpload(upload, "file")
	httpapi.Route(api, op("listImports", "GET /imports", "List imports, newest first"), r.listImports)
	httpapi.Route(api, op("getImport", "GET /imports/{id}", "Get an import, or wait for it to settle"), r.getImport)
	httpapi.Route(api, op("listChanges", "GET /imports/{id}/changes", "List an import's old and new values"), r.listChanges)
	httpapi.Route(api, op("listErrors", "GET /imports/{id}/errors", "List an import's row errors"), r.listErrors)
	httpapi.Route(api, op("getFixIt", "GET /imports/{id}/fixit", "Download the unapplied rows, with reasons, as a workbook"), r.fixIt)
	httpapi.Route(api, accepted(op("applyImport", "POST /imports/{id}/apply", "Run a preview")), r.apply)
	httpapi.Route(api, accepted(op("cancelImport", "POST /imports/{id}/cancel", "Stop an import, or abort a rollout")), r.cancel)
	httpapi.Route(api, accepted(op("advanceImport", "POST /imports/{id}/advance", "Take a rollout to its next step")), r.advance)
	httpapi.Route(api, accepted(op("approveImport", "POST /imports/{id}/approve", "Approve a proposal")), r.approve)
	httpapi.Route(api, accepted(op("rejectImport", "POST /imports/{id}/reject", "Turn a proposal down")), r.reject)
	httpapi.Route(api, accepted(op("retryImport", "POST /imports/{id}/retry", "Import the rows that were not applied")), r.retry)
	httpapi.Route(api, accepted(op("rollBackImport", "POST /imports/{id}/rollback", "Undo an import")), r.rollback)
	httpapi.Route(api, accepted(op("createPromotion", "POST /promotions", "Preview copying an app to another env")), r.promote)
	httpapi.Route(api, accepted(op("createRestoration", "POST /restorations", "Preview going back to a moment or a revision")), r.restoreTo)
	httpapi.Route(api, accepted(op("createReplacement", "POST /replacements", "Preview changing a text in every value")), r.replace)
	httpapi.Route(api, accepted(op("createListEdit", "POST /lists", "Preview changing the elements of a list")), r.editList)
	httpapi.Route(api, accepted(op("createRetirement", "POST /retirements", "Preview deleting an app or a namespace")), r.retire)

	httpapi.Route(api, describeEdit(api, op("setItem", "PUT "+httpapi.ItemRoute, "Set an item")), r.setItem)
	httpapi.Route(api, describeEdit(api, op("deleteItem", "DELETE "+httpapi.ItemRoute, "Delete an item")), r.deleteItem)

	httpapi.Route(api, op("listAudit", "GET /audit", "List audit records, newest first"), r.listAudit)
	httpapi.Route(api, op("getAccess", "GET /access/{app}/{env}", "Say who may do what in a namespace"), r.getAccess)
	httpapi.Route(api, op("getReach", "GET /reach/{app}/{env}", "Say what a change to a namespace needs, and whom it reaches"), r.getReach)
	httpapi.Route(api, op("getMe", "GET /me", "Say who the token is, and what it may do"), me)
	httpapi.Route(api, op("getTemplate", "GET /template", "Download an empty import workbook"), r.template)
}

func me(_ context.Context, call *httpapi.Call, _ *struct{}) (*httpapi.Body[auth.Principal], error) {
	p := *call.Principal
	p.Grants, p.Exports = append([]auth.Grant{}, p.Grants...), append([]auth.ExportGrant{}, p.Exports...)
	return httpapi.Reply(p, nil)
}

func (r routes) template(ctx context.Context, call *httpapi.Call, _ *struct{}) (*huma.StreamResponse, error) {
	return httpapi.Spool(ctx, r.SpoolDir, "sluice-template.xlsx", httpapi.XLSX, func(w io.Writer) error {
		return workbook.WriteTemplate(w, call.Language())
	})
}
