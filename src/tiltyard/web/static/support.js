// Says so if the browser cannot run the page. It is no module, and keeps to old syntax, so that any browser runs it.

(function () {
  const isRecent = window.CSS && CSS.supports("color", "light-dark(#000, #fff)") && Promise.withResolvers;
  let text = "";
  if (!isRecent)
    text =
      "This browser is too old for Tiltyard, which needs Safari 17.5, Chrome 123 or Firefox 121, or later.";
  else if (location.protocol === "file:")
    text =
      "This site works only from a web server. Copy its folder to your web host, or try it by running this " +
      "in that folder: python -m http.server --bind 127.0.0.1";
  if (text) document.getElementById("notices").textContent = text;
})();
