// Preview a file as soon as it is chosen or dropped.
const form = document.getElementById("upload");
const input = form.querySelector("[type=file]");
const zone = input.closest("label");
const preview = () => input.files.length && form.requestSubmit(form.querySelector("[name=preview]"));
input.addEventListener("change", preview);
zone.addEventListener("dragover", (event) => event.preventDefault());
zone.addEventListener("drop", (event) => {
  event.preventDefault();
  input.files = event.dataTransfer.files;
  preview();
});
// On a slow connection, a file can be chosen before this script arrives.
preview();
