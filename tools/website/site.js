// MathJax reads this as it starts. It has one font here, and no menu to fetch others with.
window.MathJax = {
  TeX: { noErrors: { disabled: true }, noUndefined: { disabled: true } },
  tex2jax: { inlineMath: [["$", "$"]], processEscapes: true, ignoreClass: "output" },
  "HTML-CSS": {
    availableFonts: [], preferredFont: null, webFont: "STIX-Web", imageFont: null,
    matchFontHeight: false, scale: 108, linebreaks: { automatic: true },
  },
  "fast-preview": { disabled: true },
  messageStyle: "none",
  showMathMenu: false,
};

// Expand every <details> element for printing.
// site.css omits those that hold answers, unless #print-answers is checked.
addEventListener("beforeprint", () => {
  const collapsed = document.querySelectorAll("details:not([open])");
  collapsed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => collapsed.forEach((details) => (details.open = false)), { once: true });
});
