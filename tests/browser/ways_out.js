// Every way that a page might reach the test's second server. Each has a port of its own there.
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const inWorker = (code, Kind = Worker) => new Kind(URL.createObjectURL(new Blob([code], {type: "text/javascript"})));
const call = (Peer, urls) => {
  const peer = new Peer({iceServers: [{urls, username: "a", credential: "b"}]});
  peer.createDataChannel("x");
  return peer.setLocalDescription();
};

const ways = {
  fetch: (to) => fetch(`http://${to}/`, {mode: "no-cors"}),
  keepalive: (to) => fetch(`http://${to}/`, {mode: "no-cors", keepalive: true}),
  preflight: (to) => fetch(`http://${to}/`, {headers: {"X-Own": "1"}}),
  redirect: (to) => fetch(`/redirect?${to}`, {mode: "no-cors"}),
  script: (to) => add("script", {src: `http://${to}/a.js`}),
  style: (to) => add("link", {rel: "stylesheet", href: `http://${to}/a.css`}),
  image: (to) => add("img", {src: `http://${to}/a.png`}),
  media: (to) => add("video", {src: `http://${to}/a.mp4`}),
  font: (to) => new FontFace("a", `url(http://${to}/a.woff)`).load(),
  frame: (to) => add("iframe", {src: `http://${to}/`}),
  object: (to) => add("object", {data: `http://${to}/`}),
  form: (to) => add("form", {action: `http://${to}/`, method: "post", target: "_blank"}).submit(),
  popup: (to) => window.open(`http://${to}/`),
  download: (to) => add("a", {href: `http://${to}/a.zip`, download: "a", target: "_blank"}).click(),
  beacon: (to) => navigator.sendBeacon(`http://${to}/`, "x"),
  events: (to) => new EventSource(`http://${to}/`),
  prefetch: (to) => add("link", {rel: "prefetch", href: `http://${to}/`}),
  preconnect: (to) => add("link", {rel: "preconnect", href: `http://${to}/`}),
  lookup: (to) => add("link", {rel: "dns-prefetch", href: `http://${to}/`}),
  speculation: (to) => add("script", {type: "speculationrules", text: JSON.stringify({prefetch: [{urls: [`http://${to}/`]}]})}),
  socket: (to) => new WebSocket(`ws://${to}/`),
  transport: (to) => new WebTransport(`https://${to}/`).ready,
  stun: (to) => call(RTCPeerConnection, `stun:${to}`),
  turn: (to) => call(RTCPeerConnection, `turn:${to}?transport=tcp`),
  stunInFrame: (to) => call(add("iframe", {}).contentWindow.RTCPeerConnection, `stun:${to}`),
  peer: async (to) => {
    const [peer, other] = [new RTCPeerConnection(), new RTCPeerConnection()];
    peer.createDataChannel("x");
    await peer.setLocalDescription();
    await other.setRemoteDescription(peer.localDescription);
    await peer.setRemoteDescription(await other.createAnswer());
    for (const [protocol, type] of [["udp", "host"], ["tcp", "host tcptype passive"]]) {
      await peer.addIceCandidate({sdpMid: "0", candidate: `candidate:1 1 ${protocol} 1 ${to.replace(":", " ")} typ ${type}`});
    }
  },
  worker: (to) => inWorker(`fetch("http://${to}/", {mode: "no-cors"})`),
  workerSocket: (to) => inWorker(`new WebSocket("ws://${to}/")`),
  workerTransport: (to) => inWorker(`new WebTransport("https://${to}/")`),
  sharedWorker: (to) => inWorker(`fetch("http://${to}/", {mode: "no-cors"})`, SharedWorker),
  serviceWorker: (to) => ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, `/worker.js?${to}`),
};

for (const [name, way] of Object.entries(ways)) {
  (async () => way(TRAPS[name]))().catch(() => {});
}
setTimeout(() => add("p", {textContent: `Tried ${Object.keys(ways).length} ways`}), 2000);
