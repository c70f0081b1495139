format: 1
task: List the phone numbers of the directory
steps:
  - window: {app: chromium}
  - for_each: name
    shown: {role: link, column: Name}
    do:
      - window: {app: chromium}
      - {click: {role: link, name: "{name}"}, wait: change}
      - {read: {label: Phone}, as: phone}
      - {click: {role: link, name: All staff}, wait: change}
      - window: {app: mousepad}
      - type: "{phone}"
      - press: enter
  - window: {app: mousepad}
  - {press: ctrl+s, commits: true}
