// The way in which changes usually travel between envs, as far as their names tell.

const STAGES = [/^(local|dev)/, /^(test|qa|fat|sit|int)/, /^(uat|stag|stg|pre)/, /^(prod|pro$|pro\W|prd|live|online)/];

/**
 * An env whose name tells nothing lies between testing and staging.
 * @param {string} env
 */
function stage(env) {
  const found = STAGES.findIndex((names) => names.test(env));
  return found < 0 ? 1.5 : found;
}

/**
 * Whether copying one env to another goes away from production.
 * @param {string} from
 * @param {string} to
 */
export function backwards(from, to) {
  return stage(from) > stage(to);
}

/**
 * The pair to compare when only one env is given: it and the next towards production, or else the one before and it.
 * @param {string} env
 * @param {string[]} envs all of the app's
 * @returns {[from: string, to: string | undefined]}
 */
export function usualPair(env, envs) {
  const others = envs.filter((other) => other !== env && other !== "base").sort((a, b) => stage(a) - stage(b));
  const next = others.find((other) => !backwards(env, other));
  if (next || others.length === 0) return [env, next];
  return [others[others.length - 1], env];
}
