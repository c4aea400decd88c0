// What the study's link says.

/** What recruiting sites call a person's id, the first that is given winning: ours, Prolific's, MTurk's and SONA's. */
const ID_NAMES = ["participant", "prolific_pid", "workerid", "survey_code", "sona_id", "id"];

/** @returns {URLSearchParams} The link's parameters. A site may have joined its own to ours with a second `?`. */
function parameters() {
  return new URLSearchParams(location.search.slice(1).replaceAll("?", "&"));
}

/**
 * @param {string} wanted
 * @returns {string} The first value under this name, in any case, that is not empty.
 */
function valueOf(wanted) {
  const found = [...parameters()].find(([name, value]) => name.toLowerCase() === wanted && value.trim());
  return found?.[1].trim() ?? "";
}

/** @returns {{code: string, participant: string}} Either may be empty. */
export function readLink() {
  return { code: valueOf("code"), participant: ID_NAMES.map(valueOf).find(Boolean) ?? "" };
}

/**
 * Has a form that asks for one parameter send the rest of the link too.
 * @param {HTMLFormElement} form
 * @param {string} asked
 * @returns {void}
 */
export function keepRestOfLink(form, asked) {
  for (const [name, value] of parameters()) {
    if (name.toLowerCase() === asked) continue;
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
}
