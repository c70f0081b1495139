format: 1
task: Record {counts} for {store}
params: {counts: {}, store: {}}
steps:
  - window: {app: chromium}
  - for_each: line
    list: "{counts}"
    do:
      - {fill: {label: Item}, text: "{line|word 1 of 2}"}
      - {fill: {label: Count}, text: "{line|word 2 of 2}"}
      - {choose: {label: Store}, option: "{store}"}
      - {click: {role: button, name: Add}, commits: true, wait: change}
