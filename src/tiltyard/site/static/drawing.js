// Drawing the pictures that a download needs, with the page's own Vega. See browser/drawing.py.

/** An SVG's text, or a PNG in base64. */
export async function draw({ spec, form, scale }) {
  await import("../vega.js");
  const settings = { ast: true, renderer: "svg", actions: false, defaultStyle: false, tooltip: false };
  const { view } = await window.vegaEmbed(document.createElement("div"), spec, settings);
  try {
    return form === "svg" ? await view.toSVG() : (await view.toCanvas(scale)).toDataURL().split(",")[1];
  } finally {
    view.finalize();
  }
}
