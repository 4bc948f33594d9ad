const reference = document.getElementById("reference");

// Its headings skip a level, which misleads a screen reader.
function raiseHeadings() {
  for (const heading of reference.querySelectorAll("h3.opblock-tag, .models > h4")) heading.ariaLevel = 2;
}
new MutationObserver(raiseHeadings).observe(reference, { childList: true, subtree: true });

SwaggerUIBundle({
  url: reference.dataset.address,
  domNode: reference,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRF-Token"] = reference.dataset.csrf;
    return request;
  },
});
