format: 1
task: Approve every order
steps:
  - window: {app: chromium}
  - for_each: order
    shown: {role: link, column: Order}
    do:
      - {click: {role: link, name: "{order}"}, wait: change}
      - {read: {label: Reference}, as: reference}
      - {fill: {label: Code}, text: "{reference}"}
      - tick: {role: checkbox, name: Checked}
      - {click: {role: button, name: Approve}, commits: true, wait: change}
