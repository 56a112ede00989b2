import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/links.js";
import { setToken } from "../lib/session.js";
import { callout } from "../ui/feedback.js";
import { field, form } from "../ui/forms.js";

/** @param {boolean} refused whether the server has just turned a token down */
export function signInScreen(refused) {
  const input = h("input", {
    type: "password",
    name: "token",
    required: true,
    "data-focus": true,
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
    h("p", "about", t("Use the token from your administrator, or open the link that “sluice serve” prints.")),
    refused && callout("bad", t("The server does not accept this token. Check it, or ask for a new one.")),
    form(field("token", t("Token"), input), h("button", "primary", t("Sign in")), submit),
  );
}
