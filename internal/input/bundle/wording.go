package bundle

import "github.com/sluice/sluice/internal/input/bundle/reading"

// wording is the text of every warning.
var wording = map[reading.Note]reading.Wording{
	reading.Mapped: {Code: "mapped",
		Text: "files and keys are mapped as follows: {list}"},

	reading.SkippedHidden: {Code: "skipped_hidden",
		Text: "hidden files and links are skipped: {list}"},
	reading.SkippedType: {Code: "skipped_type",
		Text: "files that are not YAML, properties, XML, JSON, TOML, .conf or .ini are skipped: {list}"},
	reading.SkippedEmpty: {Code: "skipped_empty",
		Text: "these hold no keys, and are skipped: {list}"},
	reading.SkippedElsewhere: {Code: "skipped_elsewhere",
		Text: "these belong to another app or env than --app and --env name, and are skipped: {list}"},
	reading.SkippedForeign: {Code: "skipped_foreign",
		Text: "these are no part of such an export, and are skipped: {list}"},
	reading.SkippedRecords: {Code: "skipped_records",
		Text: "Apollo's records of apps and clusters hold no keys, and are skipped: {list}"},
	reading.SkippedShort: {Code: "skipped_short",
		Text: "these keys are not app/env/key, and are skipped; give --app and --env to import them: {list}"},
	reading.SkippedDubbo: {Code: "skipped_dubbo",
		Text: "Dubbo's records of its services are not configuration, and are skipped: {list}"},
	reading.SkippedBinary: {Code: "skipped_binary",
		Text: "values that are not UTF-8 text are skipped: {list}"},

	reading.Overridden: {Code: "spring_overridden",
		Text: "Spring never uses these keys, because a later file or document replaces them, so they are left out: {list}"},
	reading.Precedence: {Code: "spring_precedence",
		Text: "Spring takes these keys from the first place named, but Sluice's layers take them from the second; " +
			"set each in the app's own file for that profile: {list}"},
	reading.OnlyByDefault: {Code: "spring_only_by_default",
		Text: "Spring sets these keys only under the profile default, but its client reads Sluice's env default " +
			"under every profile; move them to a profile of another name: {list}"},
	reading.ProfileOrder: {Code: "spring_profile_order",
		Text: "if two of their profiles are active together, Spring chooses these keys by the order of the documents, " +
			"but Sluice by the order of the envs; list the env that should win last: {list}"},
	reading.Spellings: {Code: "spring_spellings",
		Text: "Spring reads these as one property, and they now share a namespace; keep one spelling: {list}"},
	reading.Latin1: {Code: "spring_latin1",
		Text: "characters beyond ASCII are kept as written, but Spring reads these files as ISO-8859-1: {list}"},
	reading.Cipher: {Code: "spring_cipher",
		Text: "these values are imported still encrypted, because only the Config Server can decrypt them; " +
			"set each again as a secret: {list}"},
	reading.NotFollowed: {Code: "spring_not_followed",
		Text: "these keys make Spring load further profiles or files, which Sluice does not do; " +
			"list every env in the application, and import those files too: {list}"},

	reading.ApolloWorkingCopy: {Code: "apollo_working_copy",
		Text: "Apollo exports its working copy, with edits that were never published; compare the preview with the release"},
	reading.ApolloPrivate: {Code: "apollo_private",
		Text: "the export does not say whether these namespaces are public, so each is taken as its app's own; " +
			"name a public one in the sluice.include of each override, and import it by itself, with its name as --app: {list}"},
	reading.ApolloLinked: {Code: "apollo_linked",
		Text: "these namespaces override a public one, which lies under them only once you set sluice.include: {list}"},
	reading.ApolloNamespace: {Code: "apollo_namespace",
		Text: "Apollo's clients read the namespace {namespace} from the app {app}; give that as --app if they are to find it"},
	reading.ApolloEmpty: {Code: "apollo_empty",
		Text: "these namespaces are empty; one that is new is made by deleting the key sluice.empty in it: {list}"},
	reading.NacosNoEnv: {Code: "nacos_no_env",
		Text: "a Nacos export does not name its namespace, so it is taken for the public one, which is the env base: " +
			"clients set no namespace, and keep their groups and data ids; for another, give --env with its id"},
	reading.NacosClients: {Code: "nacos_clients",
		Text: "clients set their namespace to {env}, and keep their groups and data ids"},
	reading.NacosProfiles: {Code: "nacos_profiles",
		Text: "a document for a profile becomes a data id of its own, which that profile's clients must load too: {list}"},
	reading.NacosMissing: {Code: "nacos_missing",
		Text: "the export lists these data ids but does not hold them; export them again: {list}"},
	reading.ConsulFlags: {Code: "consul_flags",
		Text: "Consul's flags are not kept for these keys: {list}"},
}
