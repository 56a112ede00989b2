// What differs between two texts, by Myers' algorithm.

/** @typedef {{from: number, to: number, otherFrom: number, otherTo: number}} Hunk pieces that stand where the other side has others */

/** Past this many added and removed pieces, all that lies between the first difference and the last counts as one. */
const MAX_EDITS = 1000;

/**
 * The places at which the two sides are alike, last first, or none if they differ too much.
 * @param {string[]} a
 * @param {string[]} b
 */
function matches(a, b) {
  /** @type {Map<number, number>[]} for each count of edits, how far into a each diagonal gets */
  const reached = [new Map([[1, 0]])];
  /** @type {(before: Map<number, number>, k: number) => [diagonal: number, x: number]} */
  const stepTo = (before, k) => {
    const [removing, adding] = [before.get(k - 1) ?? -1, before.get(k + 1) ?? -1];
    return removing < adding ? [k + 1, adding] : [k - 1, removing + 1];
  };
  const last = a.length - b.length;
  for (let edits = 0; (reached[edits].get(last) ?? -1) < a.length || edits === 0; edits++) {
    if (edits > MAX_EDITS) return [];
    const now = new Map();
    for (let k = -edits; k <= edits; k += 2) {
      let [, x] = stepTo(reached[edits], k);
      while (x < a.length && a[x] === b[x - k]) x++;
      now.set(k, x);
    }
    reached.push(now);
  }
  const pairs = [];
  for (let edits = reached.length - 1, k = last; edits > 0; edits--) {
    const [diagonal, start] = stepTo(reached[edits - 1], k);
    for (let x = (reached[edits].get(k) ?? 0) - 1; x >= start; x--) pairs.push([x, x - k]);
    k = diagonal;
  }
  return pairs;
}

/**
 * Every difference between two lists of pieces, in order.
 * @param {string[]} pieces
 * @param {string[]} others
 * @returns {Hunk[]}
 */
export function hunks(pieces, others) {
  const shortest = Math.min(pieces.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shortest && pieces[head] === others[head]) head++;
  while (tail < shortest - head && pieces.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const [a, b] = [pieces.slice(head, pieces.length - tail), others.slice(head, others.length - tail)];
  const found = [];
  let [from, otherFrom] = [head, head];
  for (const [x, y] of [...matches(a, b).reverse(), [a.length, b.length]]) {
    const [to, otherTo] = [head + x, head + y];
    if (to > from || otherTo > otherFrom) found.push({ from, to, otherFrom, otherTo });
    [from, otherFrom] = [to + 1, otherTo + 1];
  }
  return found;
}

/**
 * Where a text differs from another, as offsets of whole words. A stretch is empty where only the other has something.
 * @param {string} text
 * @param {string} other
 */
export function stretches(text, other) {
  const wordsOf = (/** @type {string} */ whole) => whole.match(/\w{1,40}|./gsu) ?? [];
  const words = wordsOf(text);
  const offsets = [0];
  for (const word of words) offsets.push(offsets[offsets.length - 1] + word.length);
  return hunks(words, wordsOf(other)).map(({ from, to }) => [offsets[from], offsets[to]]);
}
