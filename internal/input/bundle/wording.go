package bundle

import "github.com/sluice/sluice/internal/input/bundle/reading"

// wording is the text of every warning.
var wording = map[reading.Note]reading.Wording{
	reading.Mapped: {Code: "mapped",
		Format: "files and keys are mapped as follows: %s"},

	reading.SkippedHidden: {Code: "skipped_hidden",
		Format: "hidden files and links are skipped: %s"},
	reading.SkippedType: {Code: "skipped_type",
		Format: "files that are not YAML or properties are skipped: %s"},
	reading.SkippedEmpty: {Code: "skipped_empty",
		Format: "these hold no keys, and are skipped: %s"},
	reading.SkippedElsewhere: {Code: "skipped_elsewhere",
		Format: "these belong to another app or env than --app and --env name, and are skipped: %s"},
	reading.SkippedForeign: {Code: "skipped_foreign",
		Format: "these are no part of such an export, and are skipped: %s"},
	reading.SkippedRecords: {Code: "skipped_records",
		Format: "Apollo's records of apps and clusters hold no keys, and are skipped: %s"},
	reading.SkippedShort: {Code: "skipped_short",
		Format: "these keys are not app/env/key, and are skipped; give --app and --env to import them: %s"},
	reading.SkippedFolder: {Code: "skipped_folder",
		Format: "the values of folders are skipped; move each to a key: %s"},
	reading.SkippedBinary: {Code: "skipped_binary",
		Format: "values that are not UTF-8 text are skipped: %s"},

	reading.Overridden: {Code: "spring_overridden",
		Format: "Spring never uses these keys, because a later file or document replaces them, so they are left out: %s"},
	reading.Precedence: {Code: "spring_precedence",
		Format: "Spring takes these keys from the first place named, but Sluice's layers take them from the second; " +
			"set each in the app's own file for that profile: %s"},
	reading.OnlyByDefault: {Code: "spring_only_by_default",
		Format: "Spring sets these keys only under the profile default, but its client reads Sluice's env default " +
			"under every profile; move them to a profile of another name: %s"},
	reading.ProfileOrder: {Code: "spring_profile_order",
		Format: "if two of their profiles are active together, Spring chooses these keys by the order of the documents, " +
			"but Sluice by the order of the envs; list the env that should win last: %s"},
	reading.Spellings: {Code: "spring_spellings",
		Format: "Spring reads these as one property, and they now share a namespace; keep one spelling: %s"},
	reading.Latin1: {Code: "spring_latin1",
		Format: "characters beyond ASCII are kept as written, but Spring reads these files as ISO-8859-1: %s"},
	reading.Cipher: {Code: "spring_cipher",
		Format: "these values are imported still encrypted, because only the Config Server can decrypt them; " +
			"set each again as a secret: %s"},
	reading.NotFollowed: {Code: "spring_not_followed",
		Format: "these keys make Spring load further profiles or files, which Sluice does not do; " +
			"list every env in the application, and import those files too: %s"},

	reading.ApolloWorkingCopy: {Code: "apollo_working_copy",
		Format: "Apollo exports its working copy, with edits that were never published; compare the preview with the release"},
	reading.ApolloPrivate: {Code: "apollo_private",
		Format: "the export does not say whether these namespaces are public, so each is taken as its app's own; " +
			"import a public one by itself, with its name as --app: %s"},
	reading.ApolloNamespace: {Code: "apollo_namespace",
		Format: "Apollo's clients read the namespace %s from the app %s; give that as --app if they are to find it"},
	reading.NacosNoEnv: {Code: "nacos_no_env",
		Format: "a Nacos export does not name its namespace, so data ids without a profile go to the env base; give --env to change that"},
	reading.NacosMissing: {Code: "nacos_missing",
		Format: "the export lists these data ids but does not hold them; export them again: %s"},
	reading.ConsulFlags: {Code: "consul_flags",
		Format: "Consul's flags are not kept for these keys: %s"},
}
