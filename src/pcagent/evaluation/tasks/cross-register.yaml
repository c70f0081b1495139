format: 1
task: Register and list {guests}
params: {guests: {}}
steps:
  - for_each: guest
    list: "{guests}"
    do:
      - window: {app: chromium}
      - {fill: {label: Name}, text: "{guest|word 1 of 2}"}
      - {fill: {label: City}, text: "{guest|word 2 of 2}"}
      - {click: {role: button, name: Register}, commits: true, wait: change}
      - window: {app: mousepad}
      - type: "{guest|word 1 of 2}"
      - press: enter
  - {press: ctrl+s, commits: true}
