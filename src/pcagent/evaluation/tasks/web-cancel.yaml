format: 1
task: Cancel the reservation of {guest}
params: {guest: {}}
steps:
  - window: {app: chromium}
  - {click: {role: link, name: Reservations}, wait: change}
  - if: {visible: {role: row, has: "{guest}"}}
    then:
      - {click: {role: button, name: Cancel, in: {role: row, has: "{guest}"}}, wait: change}
      - {click: {role: button, name: Confirm}, commits: true, wait: change}
    else:
      - fail: '"{guest}" has no row'
