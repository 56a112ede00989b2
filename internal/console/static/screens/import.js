// One import, from its first moment to its last: progress, preview and result are the same screen.
import { call, passing, path } from "../lib/api.js";
import { fill, h, sleep, update } from "../lib/dom.js";
import { dateTime, number, t } from "../lib/i18n.js";
import { acknowledge } from "../lib/inbox.js";
import { go, links } from "../lib/links.js";
import { effectText, serverText } from "../lib/messages.js";
import { me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { heading, time } from "../ui/controls.js";
import { bullets, callout, failure, progressBar } from "../ui/feedback.js";
import { changeCount, importTitle, keptCount, nameOf, planned, published, settled, importBadge, tone } from "../ui/status.js";
import { importActions } from "./import-actions.js";
import { changesCard, errorsCard } from "./import-rows.js";
import { pickUpCard } from "./instances.js";
import { credits } from "./proposal.js";
import { releaseTerms, rolloutCard } from "./rollout.js";
import { verdict } from "./verdict.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Import} imp */
function tiles(imp) {
  const { counts } = imp;
  /** @type {[label: string, n: number, style: string, always: boolean][]} */
  const all = [
    [t("Added"), counts.added, "good", true],
    [t("Changed"), counts.updated, "info", true],
    [t("Deleted"), counts.deleted + counts.pruned, "warn", true],
    [t("Unchanged"), counts.unchanged, "plain", true],
    [t("Not compared"), counts.notCompared ?? 0, "info", false],
    [t("Skipped"), counts.skipped, "plain", false],
    [t("Not applied"), counts.notApplied, "plain", false],
    keptCount(imp) ? [t("Kept"), counts.failed, "plain", true] : [t("With errors"), counts.failed, "bad", true],
  ];
  const shown = all.filter(([, n, , always]) => n > 0 || always);
  return h(
    "dl",
    "tiles",
    shown.map(([label, n, style]) => h("div", n ? style : "zero", h("dt", {}, label), h("dd", {}, number(n)))),
  );
}

/** @param {Api.Import} imp */
function namespaceLinks({ namespaces, status, namespaceCount = 0, newNamespaces = [], newNamespaceCount = 0 }) {
  // A misspelt env is the usual way to make a namespace, so the new ones come first.
  const created = newNamespaces.map((name) => {
    const label = [nameOf(name), h("em", {}, t("new"))];
    return planned(status) ? h("span", "chip new", label) : h("a", { class: "chip new", href: links.namespace(name) }, label);
  });
  const listed = new Set(newNamespaces.map(nameOf));
  const others = namespaces.flatMap((name) => {
    if (listed.has(nameOf(name))) return [];
    if (name.revision === 0) return planned(status) ? [] : h("span", "chip", nameOf(name));
    const revision = published(status) && h("small", {}, `r${name.revision}`);
    return h("a", { class: "chip", href: links.namespace(name) }, nameOf(name), revision);
  });
  const counts = { n: namespaceCount, created: newNamespaceCount, more: namespaceCount - created.length - others.length };
  const title = counts.created
    ? t("{n} namespace, {created} new|{n} namespaces, {created} new", counts)
    : t("{n} namespace|{n} namespaces", counts);
  return (
    counts.n > 0 && h("div", "chips", h("span", {}, title), created, others, counts.more > 0 && t("and {more} more", counts))
  );
}

/**
 * What a preview was asked for with, where its title does not say.
 * @param {Api.Import} imp
 */
function request({ asked: { promotion, restoration } = {} }) {
  if (promotion) return t("From {name}", { name: nameOf({ app: promotion.app, env: promotion.from }) });
  if (restoration?.to) return t("Back to {time}", { time: dateTime(restoration.to, true) });
  return restoration?.revision ? t("Back to revision {n}", { n: restoration.revision }) : undefined;
}

/** @param {Api.Import} imp */
function toneOf(imp) {
  if (imp.rolledBackInPart) return "warn";
  return imp.rolledBackBy || (imp.status === "FAILED" && keptCount(imp)) ? "plain" : tone(imp.status);
}

/** @param {Api.Import} imp */
function top(imp) {
  const [headline, detail] = verdict(imp);
  const { prune, force, onExisting } = imp.options;
  const about = [
    imp.operator,
    time(imp.createdAt),
    imp.counts.total > 0 && t("{n} row|{n} rows", { n: imp.counts.total }),
    request(imp),
    prune && t("Delete keys that the file lacks"),
    force && (imp.warningCodes?.includes("forced") ? t("Forced") : t("Overwrite later changes")),
    onExisting === "skip" && t("Keep the stored value"),
    imp.parentId && h("a", { href: links.import(imp.parentId) }, t("The original change")),
    imp.rolledBackBy && h("a", { href: links.import(imp.rolledBackBy) }, t("Its rollback")),
    h("code", {}, imp.id),
  ];
  return {
    header: heading(importTitle(imp), {
      trail: [[t("Changes"), links.imports]],
      badge: importBadge(imp),
      about: about.map((part) => part && h("span", "part", part)),
    }),
    words: [
      h("h2", {}, headline),
      h("p", {}, detail, " ", imp.blockedBy && h("a", { href: links.import(imp.blockedBy) }, t("See what it waits for"))),
      planned(imp.status) && imp.status !== "ROLLING" && releaseTerms(imp).map((term) => h("p", {}, term)),
    ],
  };
}

/** @param {Api.Import} imp */
function effectsCard({ effects }) {
  if (!effects) return undefined;
  const title = h("h2", {}, t("What applications will receive"));
  return h("section", { class: "card", id: "effects" }, h("div", "toolbar", title), bullets(effects.map(effectText)));
}

/** @param {Visit} visit */
export async function importScreen({ params: [id], signal }) {
  const route = path`/imports/${id}`;
  /** @type {Api.Import} */
  let imp = await call("GET", route, { query: { wait: "300ms" }, signal });
  const [header, trouble, meter, steps, below] = [h("div"), h("div"), h("div"), h("div"), h("div")];
  const [words, actions] = [h("div", { role: "status" }), h("div", "actions")];
  const summary = h("section", {}, h("div", "verdict", words, actions), meter);
  let drawn = "";

  function draw() {
    const done = settled(imp.status);
    if (done || imp.operator === me?.name) seen("import", id, imp.status);
    if (imp.errorCode === "rejected") acknowledge(id);
    if (!done) fill(meter, progressBar(imp.progress, t("Progress")));
    update(steps, rolloutCard(imp));
    const { status, phase, blockedBy, proposal, rollout } = imp;
    const step = [rollout?.step, rollout?.paused, rollout?.bakeSecondsLeft === 0];
    const state = [status, phase, blockedBy, proposal?.round, proposal?.approvals.length, step].join();
    if (state === drawn) return;
    drawn = state;
    const parts = top(imp);
    summary.className = `card outcome ${toneOf(imp)}`;
    fill(header, parts.header);
    fill(words, parts.words);
    fill(actions, importActions(imp, signal));
    if (!done) return fill(below);
    fill(meter, imp.counts.total > 0 && tiles(imp), namespaceLinks(imp), credits(imp));
    fill(
      below,
      imp.status === "PROPOSED" && imp.errorMessage && callout("warn", serverText(imp.errorMessage)),
      imp.warnings.length > 0 && callout("warn", bullets(imp.warnings.map(serverText))),
      effectsCard(imp),
      (published(status) || status === "ROLLING") && changeCount(imp) > 0 && pickUpCard(imp, signal),
      (imp.counts.failed > 0 || imp.errors.length > 0) && errorsCard(imp, signal),
      changeCount(imp) + imp.counts.notApplied > 0 && changesCard(imp, signal),
    );
  }

  // Someone else may apply or decide it, and a request whose answer was lost may yet arrive.
  async function follow() {
    while (!signal.aborted && (!settled(imp.status) || planned(imp.status))) {
      try {
        if (planned(imp.status)) await sleep(imp.status === "ROLLING" ? 1000 : 2000);
        [imp] = await Promise.all([call("GET", route, { query: { wait: "500ms" }, signal }), sleep(100)]);
        if (signal.aborted) return;
        fill(trouble);
        draw();
      } catch (error) {
        if (signal.aborted) return;
        if (!passing(error))
          return fill(
            trouble,
            failure(error, () => go(location.hash)),
          );
        fill(trouble, callout("warn", t("The server is not answering, so this page may be out of date. It keeps trying.")));
        await sleep(2000);
      }
    }
  }

  draw();
  follow();
  return [header, trouble, summary, steps, below];
}
