// Not a module, because a browser runs none in a page that was opened from the disk.

if (location.protocol === "file:") {
  document.querySelector("#answers p").textContent =
    "This site works only from a web server. Copy its folder to your web host, or try it by running this " +
    "in that folder: python -m http.server --bind 127.0.0.1";
}
