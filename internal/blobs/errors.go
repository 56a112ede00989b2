package blobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/gcerrors"

	"github.com/sluice/sluice/internal/model"
)

// Missing reports whether err means that a blob does not exist.
func Missing(err error) bool {
	return gcerrors.Code(err) == gcerrors.NotFound && !errors.Is(err, model.ErrUnavailable)
}

// mark marks the failure of a read or a delete, unless it would only happen again.
func mark(err error) error {
	if Missing(err) {
		return err
	}
	return markWrite(err)
}

// markWrite is mark for a write, where what is not found is the folder or the bucket, and not a blob.
func markWrite(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || refusal(err) != "" {
		return err
	}
	return model.Unavailable(err)
}

// passingCodes come with a status of 400 or 403, but are about Sluice's credentials, clock, link or quota.
// They meet every key alike, until the cause passes or is mended.
var passingCodes = []string{
	"ExpiredToken", "InvalidToken", "TokenRefreshRequired", "InvalidAccessKeyId", "SignatureDoesNotMatch",
	"AuthorizationHeaderMalformed", "RequestTimeTooSkewed", "RequestTimeout", "IncompleteBody", "QuotaExceeded",
	"KMS.ThrottlingException",
}

// passingStatuses are those from 400 to 499 that do not refuse a request for good. Missing deals with 404.
var passingStatuses = []int{http.StatusNotFound, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}

// refusal returns the status and code with which S3 has turned a request down for good, or else "".
func refusal(err error) string {
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	api, coded := errors.AsType[smithy.APIError](err)
	if !answered || !coded {
		return ""
	}
	status := response.HTTPStatusCode()
	if status/100 != 4 || slices.Contains(passingStatuses, status) || slices.Contains(passingCodes, api.ErrorCode()) {
		return ""
	}
	return fmt.Sprintf("%d %.64s", status, api.ErrorCode())
}
