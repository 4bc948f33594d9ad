const reference = document.getElementById("reference");

SwaggerUIBundle({
  url: "/openapi.json",
  domNode: reference,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRF-Token"] = reference.dataset.csrf;
    return request;
  },
});
