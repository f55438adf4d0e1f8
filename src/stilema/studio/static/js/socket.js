// The connection over which the server tells what happens. It finds a restarted server again.

const RETRY_MILLISECONDS = 700;
const events = new EventTarget();
let socket;

/** Kinds are the server's, and "open" and "close". */
export function on(kind, handler) {
  events.addEventListener(kind, ({ detail }) => handler(detail));
}

export function send(kind, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ kind, ...fields }));
}

export function connect() {
  const tell = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));
  socket = new WebSocket(`ws://${location.host}/api/events`);
  socket.onopen = () => tell("open");
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    tell(event.kind, event);
  };
  socket.onclose = () => {
    tell("close");
    setTimeout(connect, RETRY_MILLISECONDS);
  };
}

export function sendBytes(buffer) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(buffer);
}
