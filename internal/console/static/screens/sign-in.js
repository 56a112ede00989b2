import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/links.js";
import { setToken } from "../lib/session.js";
import { startSignIn } from "../lib/sign-in.js";
import { button } from "../ui/controls.js";
import { callout } from "../ui/feedback.js";
import { field, form } from "../ui/forms.js";

/** @param {string[]} issuers */
function providerButtons(issuers) {
  const label = (/** @type {string} */ issuer) =>
    issuers.length === 1
      ? t("Continue with your company account")
      : t("Continue with {name}", { name: issuer.replace(/^https?:\/\//, "") });
  return h(
    "div",
    "providers",
    issuers.map((issuer) => button(label(issuer), () => startSignIn(issuer), "primary")),
  );
}

/**
 * @param {string} refusal why the last token or sign-in was turned down, if it was
 * @param {AbortSignal} signal
 */
export async function signInScreen(refusal, signal) {
  // The form is of use even when the server does not answer this.
  /** @type {{issuers: string[]}} */
  const { issuers } = await call("GET", "/sign-in", { signal }).catch(() => ({ issuers: [] }));
  const onlyTokens = issuers.length === 0;
  const input = h("input", {
    type: "password",
    name: "token",
    required: true,
    "data-focus": onlyTokens,
    autocomplete: "current-password",
  });
  const submit = () => {
    setToken(input.value.trim());
    go(location.hash);
  };
  return h(
    "section",
    "card padded sign-in",
    h("h1", {}, t("Sign in")),
    !onlyTokens && providerButtons(issuers),
    h("p", "about", t("Use the token from your administrator, or open the link that “sluice serve” prints.")),
    refusal && callout("bad", refusal),
    form({ content: field("token", t("Token"), input), actions: h("button", onlyTokens ? "primary" : "", t("Sign in")), submit }),
  );
}
