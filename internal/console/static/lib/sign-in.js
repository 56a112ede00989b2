// Signing in with a company account: the code flow with PKCE, for which the server talks to the provider.
import { ApiError, call } from "./api.js";
import { packDrafts } from "./drafts.js";
import { t } from "./i18n.js";
import { setSignIn } from "./session.js";

const KEY = "sluice.attempt";

/**
 * Leaves for the provider's page.
 * @param {string} issuer
 */
export async function startSignIn(issuer) {
  const request = { issuer, redirectUri: location.origin + location.pathname };
  const { url, ...attempt } = await call("POST", "/sign-in/start", { body: request });
  sessionStorage.setItem(KEY, JSON.stringify({ request, attempt, hash: location.hash }));
  packDrafts();
  location.assign(url);
}

/** Whether a provider has just sent the browser back. */
export function returning() {
  return new URLSearchParams(location.search).has("state");
}

/** Takes the provider's answer out of the address, trades it for a token, and returns to the page that was wanted. */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.search);
  const { request, attempt, hash = "" } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  sessionStorage.removeItem(KEY);
  history.replaceState(null, "", location.pathname + hash);
  // Without this check, a link could sign someone in to another person's account.
  if (attempt?.state !== answer.get("state") || (answer.has("iss") && answer.get("iss") !== request.issuer)) {
    throw new ApiError(0, t("This sign-in was not started in this tab. Sign in again."));
  }
  const code = answer.get("code");
  if (!code) throw new ApiError(0, t("The provider refused the sign-in: {error}", { error: answer.get("error") ?? "" }));
  const body = { ...request, code, nonce: attempt.nonce, verifier: attempt.verifier };
  setSignIn(await call("POST", "/sign-in/finish", { body }));
}
