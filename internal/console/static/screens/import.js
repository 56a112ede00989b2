// One import, from its first moment to its last: progress, preview and result are the same screen.
import { call, passing, path } from "../lib/api.js";
import { fill, h, sleep, update } from "../lib/dom.js";
import { dateTime, number, sentences, t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { effectText, serverText } from "../lib/messages.js";
import { me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { heading, time } from "../ui/controls.js";
import { bullets, callout, failure, progressBar } from "../ui/feedback.js";
import { changeCount, importTitle, nameOf, planned, published, settled, importBadge, tone } from "../ui/status.js";
import { importActions } from "./import-actions.js";
import { changesCard, errorsCard } from "./import-rows.js";
import { pickUpCard } from "./instances.js";
import { credits } from "./proposal.js";
import { releaseTerms, rolloutCard } from "./rollout.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * What state the import is in, and what that means for the configuration.
 * @param {Api.Import} imp
 * @returns {[headline: string, detail: string]}
 */
function verdict(imp) {
  const [n, failed] = [changeCount(imp), imp.counts.failed];
  const leftOut = t("{n} row has errors and is left out.|{n} rows have errors and are left out.", { n: failed });
  const live = t("{n} change is published|{n} changes are published", { n });
  const skipped = imp.counts.skipped > 0 && t("{n} row was skipped.|{n} rows were skipped.", { n: imp.counts.skipped });
  if (imp.rolledBackBy) {
    return [t("{n} change was published, and then rolled back|{n} changes were published, and then rolled back", { n }), ""];
  }
  switch (imp.status) {
    case "PREVIEWED":
      if (n === 0) return [t("There is nothing to change"), failed ? leftOut : t("The stored configuration stays as it is.")];
      return [
        t("{n} change is ready to apply|{n} changes are ready to apply", { n }),
        sentences(t("Nothing is published yet."), failed ? leftOut : t("All of it goes live at once when you apply.")),
      ];
    case "PROPOSED":
      return [
        t("{n} change is waiting for approval|{n} changes are waiting for approval", { n }),
        sentences(
          t("Nothing is published yet."),
          t("Approvals: {given} of {needed}.", { given: imp.proposal?.approvals.length ?? 0, needed: imp.proposal?.needed ?? 1 }),
        ),
      ];
    case "SCHEDULED":
      return [
        t("{n} change is waiting for its time|{n} changes are waiting for their time", { n }),
        t("Nothing is published yet."),
      ];
    case "ROLLING":
      return [
        t("{n} change is being rolled out|{n} changes are being rolled out", { n }),
        t("Only the instances in the step have it. All others have the published values."),
      ];
    case "SUCCESS":
      return n
        ? [live, skipped || t("Every row went through.")]
        : [
            skipped ? t("Nothing was changed") : t("Nothing needed changing"),
            skipped || t("The stored configuration stays as it is."),
          ];
    case "PARTIAL":
      return [live, sentences(leftOut, t("Correct the fix-it workbook and upload it as it is."))];
    case "FAILED":
      return [
        t("Nothing was published"),
        refused(imp) ? t("The input was refused as a whole.") : serverText(imp.errorMessage ?? ""),
      ];
    case "CANCELLED":
      return [t("Nothing was published"), serverText(imp.errorMessage ?? "")];
    default:
      return [phaseName(imp), t("You can leave this page. A notice tells you when it is done.")];
  }
}

/** @param {Api.Import} imp */
function refused(imp) {
  return imp.counts.total === 0 && imp.errors.length > 0;
}

/** @param {Api.Import} imp */
function phaseName({ phase, blockedBy }) {
  return {
    validating: t("Reading and checking the rows…"),
    waiting: blockedBy
      ? t("Waiting for another import that uses the same namespaces…")
      : t("Waiting for its turn, or for Kafka…"),
    planning: t("Comparing with the stored configuration…"),
    staging: t("Writing the changes. They become visible together at the end…"),
    sweeping: t("Removing what was written. None of it was visible…"),
    done: "",
  }[phase];
}

/** @param {Api.Import} imp */
function tiles({ counts }) {
  /** @type {[label: string, n: number, style: string, always: boolean][]} */
  const all = [
    [t("Added"), counts.added, "good", true],
    [t("Changed"), counts.updated, "info", true],
    [t("Deleted"), counts.deleted + counts.pruned, "warn", true],
    [t("Unchanged"), counts.unchanged, "plain", true],
    [t("Not compared"), counts.notCompared ?? 0, "info", false],
    [t("Skipped"), counts.skipped, "plain", false],
    [t("Not applied"), counts.notApplied, "plain", false],
    [t("With errors"), counts.failed, "bad", true],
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
    imp.parentId && h("a", { href: links.import(imp.parentId) }, t("The original import")),
    imp.rolledBackBy && h("a", { href: links.import(imp.rolledBackBy) }, t("Its rollback")),
    h("code", {}, imp.id),
  ];
  return {
    header: heading(importTitle(imp), {
      trail: [[t("Imports"), links.imports]],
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
    if (!done) fill(meter, progressBar(imp.progress, t("Progress")));
    update(steps, rolloutCard(imp));
    const { status, phase, blockedBy, proposal, rollout } = imp;
    const step = [rollout?.step, rollout?.paused, rollout?.bakeSecondsLeft === 0];
    const state = [status, phase, blockedBy, proposal?.round, proposal?.approvals.length, step].join();
    if (state === drawn) return;
    drawn = state;
    const parts = top(imp);
    summary.className = `card outcome ${imp.rolledBackBy ? "plain" : tone(imp.status)}`;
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
