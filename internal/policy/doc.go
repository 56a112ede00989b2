// Package policy is what a site asks of every write: rules for values, keys that are always secret, and approvals.
//
// A protect rule covers every layer that an application reads together with the namespaces that it names. It cannot
// know which of Apollo's public namespaces an application reads, or which other envs it is started with.
//
// It does no I/O. Its messages say what is needed and never quote a value, which may be a secret.
package policy
