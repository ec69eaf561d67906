// Shows a live widget in one frame, with the front ends that ipywidgets 7 and anywidget install.

// Both are written as modules for the classic notebook, so they get its few globals.
window.Jupyter = { version: "6.5.7" };
window.requirejs = Object.assign(() => {}, { config() {} });

async function load(file, ...needs) {
  let exported;
  window.define = (...parts) => { exported = parts.at(-1)(...needs); };
  const script = Object.assign(document.createElement("script"), { src: file });
  await new Promise((done) => document.head.appendChild(script).addEventListener("load", done));
  return exported;
}

const ipywidgets = await load("ipywidgets.js");
const anywidget = await load("anywidget.js", ipywidgets);

// What the kernel has said of each widget so far.
const comms = new Map();
let seen = 0;

async function catchUp() {
  for (const { kind, comm_id, data } of await widgetMessages(seen)) {
    seen++;
    if (kind === "comm_open") comms.set(comm_id, { state: {} });
    const comm = comms.get(comm_id);
    if (!comm) continue;
    Object.assign(comm.state, data.state);
    (kind === "comm_close" ? comm.onClose : comm.onMessage)?.({ content: { data } });
  }
  setTimeout(catchUp, 50);
}

function channel(id) {
  return {
    comm_id: id,
    on_msg(listener) { comms.get(id).onMessage = listener; },
    on_close(listener) { comms.get(id).onClose = listener; },
    async send(data, callbacks) {
      await tellKernel(id, JSON.parse(JSON.stringify(data)));
      callbacks?.iopub?.status?.({ content: { execution_state: "idle" } });
    },
    close() {},
  };
}

// Like Colab's, it renders each output while that is still hidden.
class OutputView extends ipywidgets.DOMWidgetView {
  render() {
    this.listenTo(this.model, "change:outputs", this.refill);
    this.refill();
  }

  async refill() {
    this.el.replaceChildren();
    for (const output of this.model.get("outputs")) {
      const place = this.el.appendChild(document.createElement("div"));
      place.hidden = true;
      await this.model.widget_manager.renderOutput(output, place);
      place.hidden = false;
    }
  }
}

class Manager extends ipywidgets.ManagerBase {
  async loadClass(name, module) {
    const output = { OutputModel: ipywidgets.DOMWidgetModel, OutputView };
    return ({ anywidget, "@jupyter-widgets/output": output }[module] ?? ipywidgets)[name];
  }

  get_model(id) {
    const { state } = comms.get(id);
    const { _model_name: model_name, _model_module: model_module } = state;
    return super.get_model(id) ?? this.new_model({ model_name, model_module, comm: channel(id) }, state);
  }
}

export async function renderWidget(id, place, renderOutput) {
  await catchUp();
  const manager = Object.assign(new Manager(), { renderOutput });
  const view = await manager.create_view(await manager.get_model(id));
  view.pWidget.constructor.attach(view.pWidget, place);
}
