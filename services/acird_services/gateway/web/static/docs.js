const reference = document.getElementById("reference");

// Its headings skip a level, and its list of addresses has no name.
function mendForScreenReaders() {
  for (const heading of reference.querySelectorAll("h3.opblock-tag, .models > h4")) heading.ariaLevel = 2;
  const [list, title] = ["#servers", ".servers-title"].map((each) => reference.querySelector(each));
  if (list) list.ariaLabel = title.textContent;
}
new MutationObserver(mendForScreenReaders).observe(reference, { childList: true, subtree: true });

SwaggerUIBundle({
  url: reference.dataset.address,
  domNode: reference,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRF-Token"] = reference.dataset.csrf;
    return request;
  },
});
