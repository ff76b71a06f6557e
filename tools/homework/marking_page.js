// Appended to nbgrader's utils.js, which all its pages load.

// The server typesets the formulas. The page waits for this signal before it accepts keys.
window.MathJax = { Hub: { Startup: { signal: { Interest: (listener) => setTimeout(listener, 0, "End") } } } };
$("head").append("<style>body .name-hidden { display: none } body .name-shown { display: inline }</style>");
$(() => $("#toggle_names").text("Hide All Names"));

if (window.GradeUI) {
  // A number input drops the comma of 7,5, and nbgrader then lowers 75 to full marks.
  $(() => $(".score, .extra-credit").attr({ type: "text", inputmode: "decimal" }));
  const saveGrade = GradeUI.prototype.save;
  GradeUI.prototype.save = function () {
    this.$el.find(".score-error").remove();
    for (const [input, max] of [[this.$score, this.model.get("max_score")], [this.$extra_credit, Infinity]]) {
      const typed = input.val().trim();
      if (/^(\d*[.,]?\d+)?$/.test(typed) && input.val(typed.replace(",", ".")).val() <= max) continue;
      const message = `"${typed}" was not saved. Type a number from 0 to ${this.model.get("max_score")}.`;
      this.$el.find(".panel-body").before($('<div class="score-error alert alert-danger" role="alert">').text(message));
      $(document).off("finished_saving"); // cancels a pending move to the next submission
      return this.render();
    }
    saveGrade.call(this);
  };
  $(document).ajaxStop(() => $(".comment[placeholder*=Markdown]").attr("placeholder", "A comment: plain text, with $LaTeX$"));
}
