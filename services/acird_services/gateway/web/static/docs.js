const reference = document.getElementById("reference");

SwaggerUIBundle({
  url: reference.dataset.address,
  domNode: reference,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRF-Token"] = reference.dataset.csrf;
    return request;
  },
});
