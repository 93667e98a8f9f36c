/** The page's data, which stays undecoded text until it is asked for. */

import { make } from "#dom";

/** @param {string} name */
async function inPage(name) {
  // The script starts while the browser is still reading the rest of a long page.
  for (;;) {
    const block = document.getElementById(name);
    if (block?.nextSibling) return block.textContent;
    if (document.readyState !== "loading") {
      throw new Error("This page is cut short. Copy it again, or write it anew with fspk review.");
    }
    await new Promise((resume) => setTimeout(resume, 30));
  }
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {Promise<string>}
 */
function inFolder(folder, name) {
  const script = make("script", {
    src: `${encodeURIComponent(folder)}/${name}.js`,
    nonce: document.scripts[0].nonce,
  });
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.dataset.block ?? "");
    script.onerror = () =>
      reject(
        new Error(
          `The folder ${folder} does not hold this audio. Keep it beside the page, and reload ` +
            "if the page has been written again.",
        ),
      );
    document.head.append(script);
  }).finally(() => script.remove());
}

/** @param {string} name */
export async function readBlock(name) {
  const { folder } = document.body.dataset;
  const text = atob(await (folder ? inFolder(folder, name) : inPage(name)));
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
