/** Finding and making elements. Text is only ever set as text. */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${id}.`);
  return found;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Give a field its value, to which it returns if what is typed there is not taken.
 * @param {HTMLInputElement} field
 * @param {string} value
 */
export function fill(field, value) {
  field.value = field.defaultValue = value;
}

/**
 * A function that runs `draw` only if its arguments are not those of the last call.
 * @template {unknown[]} A
 * @param {(...inputs: A) => unknown} draw
 */
export function onChange(draw) {
  /** @type {A | undefined} */
  let last;
  return (/** @type {A} */ ...inputs) => {
    if (last?.every((value, index) => value === inputs[index])) return;
    last = inputs;
    draw(...inputs);
  };
}

/**
 * Clear a canvas, and scale it so that a unit is a CSS pixel.
 * @param {HTMLCanvasElement} canvas
 */
export function pen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(canvas.width / width, canvas.height / height);
  return { context, width, height };
}

/**
 * How far along the view a time lies, from 0 to 1.
 * @param {Span} view
 * @param {number} time
 */
export const along = ([start, end], time) => (time - start) / (end - start);
