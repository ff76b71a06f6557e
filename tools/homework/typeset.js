// Runs in V8 after MathJax's components, with the TeX packages that JupyterLab loads.
const { mathjax, adaptors, handlers, input, output } = MathJax._;
const adaptor = adaptors.liteAdaptor.liteAdaptor();
handlers.html_ts.RegisterHTMLHandler(adaptor);
const OutputJax = new output.svg_ts.SVG({ font: new output.svg.fonts.tex_ts.TeXFont() });
// An <img> gets no style from the page, so each SVG has the rules for errors and table lines.
const STYLE = `<style>[data-mml-node=merror]>g{fill:red}[data-background]{fill:#ff0}
[data-line],[data-frame]{stroke-width:70px;fill:none}svg svg{overflow:visible}</style>`;

// Returns the SVG and the CSS of its <img>. A new parser keeps one page's macros out of the next.
function typeset(latex, display, macros) {
  const InputJax = new input.tex_ts.TeX({ packages: input.tex.AllPackages.AllPackages });
  const page = mathjax.mathjax.document("", { InputJax, OutputJax });
  macros.forEach((definition) => page.convert(definition));
  // JupyterLab's MathJax 4 breaks the line at every \\. Version 3 does so only inside a table.
  const hasBreak = latex.replace(/\\begin\{(.+?)\}.*?\\end\{\1\}/gs, "").includes("\\\\");
  const svg = adaptor.firstChild(page.convert(hasBreak ? `\\displaylines{${latex}\n}` : latex, { display }));
  const [width, height, style] = ["width", "height", "style"].map((name) => adaptor.getAttribute(svg, name));
  return [adaptor.serializeXML(svg).replace(/<\/svg>$/, `${STYLE}$&`), `width:${width};height:${height};${style}`];
}
