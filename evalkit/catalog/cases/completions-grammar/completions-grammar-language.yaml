id: completions-grammar-language
title: A completions request obeys the grammar of a whole language
upstream: vllm-project/vllm#57726
model: glm
endpoint: completions
notes: >-
  Hearth is a small language for home automation, with 115 nonterminals in 308 lines of GBNF. The
  model would rather open with prose; failing that it writes a program with a unit that Hearth
  lacks, so the grammar must also still be on near the end.
controls:
  - completions-grammar-closed-think
  - completions-grammar-chat-thinking-on
  - completions-grammar-chat-thinking-off
request:
  prompt: "Write a Hearth program that lights the hall at night."
  max_tokens: 512
  structured_outputs:
    grammar: |
      # Hearth: rules for a house. A program names its rooms and devices,
      # then says what happens when.
      root ::= header declaration+
      header ::= "house " string ";" eol
      declaration ::= (
        room
        | constant
        | variable
        | group
        | scene
        | schedule
        | rule
        | comment
      )

      # Rooms and devices
      room ::= "room " name floor? open device+ close
      floor ::= " on floor " integer
      device ::= indent device-kind " " name address? end
      device-kind ::= (
        actuator
        | sensor
      )
      actuator ::= (
        "light"
        | "blind"
        | "heater"
        | "fan"
        | "lock"
        | "plug"
        | "speaker"
        | "valve"
      )
      sensor ::= (
        "thermometer"
        | "hygrometer"
        | "meter"
        | "motion"
        | "contact"
        | "smoke"
        | "button"
      )
      address ::= " at " protocol ":" hex-byte ("-" hex-byte)*
      protocol ::= (
        "zigbee"
        | "zwave"
        | "thread"
        | "knx"
      )
      group ::= "group " name " = " target-list end
      target-list ::= "[" target (", " target)* "]"
      target ::= "@" name ("." name)?

      # Named values
      constant ::= "const " reference " = " literal end
      variable ::= "var " reference ": " type " = " literal end
      type ::= (
        "number"
        | "text"
        | "flag"
        | "duration"
        | "temperature"
        | "percent"
      )
      reference ::= "$" name

      # Scenes and schedules
      scene ::= "scene " name block
      schedule ::= "schedule " name open slot+ close
      slot ::= indent days " " time-of-day " -> " action end
      days ::= (
        "daily"
        | "weekdays"
        | "weekends"
        | day-range
        | day-list
      )
      day-range ::= day ".." day
      day-list ::= day ("," day)*
      day ::= (
        "mon"
        | "tue"
        | "wed"
        | "thu"
        | "fri"
        | "sat"
        | "sun"
      )
      time-of-day ::= (
        clock
        | solar-time
      )
      clock ::= hour ":" minute
      hour ::= (
        [01] digit
        | "2" [0-3]
      )
      minute ::= [0-5] digit
      solar-time ::= solar-event offset?
      solar-event ::= (
        "dawn"
        | "sunrise"
        | "sunset"
        | "dusk"
      )
      offset ::= [+-] duration

      # Rules
      rule ::= "rule " name priority? " when " triggers guard? cooldown? block
      priority ::= " priority " digit
      triggers ::= trigger (", " trigger)*
      trigger ::= (
        state-trigger
        | threshold-trigger
        | time-trigger
        | interval-trigger
        | presence-trigger
      )
      state-trigger ::= target " becomes " state hold?
      threshold-trigger ::= reading crossing quantity hold?
      crossing ::= (
        " rises above "
        | " falls below "
      )
      time-trigger ::= "time is " time-of-day
      interval-trigger ::= "every " duration
      presence-trigger ::= person (" arrives" | " leaves")
      person ::= (
        "anyone"
        | "everyone"
        | string
      )
      hold ::= " for " duration
      guard ::= " if " condition
      cooldown ::= " at most every " duration
      state ::= (
        "on"
        | "off"
        | "open"
        | "closed"
        | "locked"
        | "unlocked"
        | "active"
        | "idle"
      )

      # Statements
      block ::= open statement+ close
      statement ::= indent (
        action end
        | branch
        | loop
        | comment
      )
      branch ::= "if " condition block otherwise?
      otherwise ::= indent "else" block
      loop ::= "repeat " integer " times" block
      action ::= (
        switch
        | dim
        | tint
        | heat
        | move
        | secure
        | play
        | notify
        | wait
        | activate
        | assign
        | "stop"
      )
      switch ::= "turn " ("on " | "off ") target
      dim ::= "dim " target " to " percent fade?
      fade ::= " over " duration
      tint ::= "tint " target " " colour fade?
      colour ::= (
        "warm"
        | "neutral"
        | "cool"
        | "#" hex-byte hex-byte hex-byte
      )
      heat ::= "heat " target " to " expression
      move ::= ("raise " | "lower ") target (" to " percent)?
      secure ::= ("lock " | "unlock ") target
      play ::= "play " string " on " target volume?
      volume ::= " at " percent
      notify ::= "notify " person " " string urgency?
      urgency ::= (
        " quietly"
        | " urgently"
      )
      wait ::= "wait " (duration | wait-until)
      wait-until ::= "until " condition timeout?
      timeout ::= " at most " duration
      activate ::= "activate " name
      assign ::= "set " reference " = " expression

      # Conditions, loosest binding first
      condition ::= conjunction (" or " conjunction)*
      conjunction ::= negation (" and " negation)*
      negation ::= "not "? test
      test ::= (
        comparison
        | state-test
        | time-test
        | day-test
        | presence-test
        | "[" condition "]"
      )
      comparison ::= expression comparator expression
      comparator ::= (
        " == "
        | " != "
        | " <= "
        | " >= "
        | " < "
        | " > "
      )
      state-test ::= target " is " state
      time-test ::= "between " time-of-day " and " time-of-day
      day-test ::= "today in " days
      presence-test ::= person (" is home" | " is away")

      # Expressions
      expression ::= term (add-operator term)*
      add-operator ::= (
        " + "
        | " - "
      )
      term ::= factor (multiply-operator factor)*
      multiply-operator ::= (
        " * "
        | " / "
      )
      factor ::= (
        literal
        | reference
        | reading
        | call
        | "(" expression ")"
      )
      reading ::= measure " of " target
      measure ::= (
        "temperature"
        | "humidity"
        | "brightness"
        | "power"
        | "battery"
      )
      call ::= function "(" arguments ")"
      function ::= (
        "min"
        | "max"
        | "mean"
        | "abs"
        | "round"
      )
      arguments ::= expression (", " expression)*

      # Literals
      literal ::= (
        quantity
        | duration
        | string
        | boolean
      )
      quantity ::= (
        temperature
        | percent
        | power
        | number
      )
      temperature ::= number ("C" | "F")
      percent ::= integer "%"
      power ::= number ("W" | "kW")
      duration ::= integer time-unit
      time-unit ::= (
        "s"
        | "min"
        | "h"
        | "d"
      )
      boolean ::= (
        "true"
        | "false"
      )
      number ::= "-"? integer fraction?
      fraction ::= "." digit+
      integer ::= digit+
      string ::= "\"" character* "\""
      character ::= (
        [^"\\\n]
        | escape
      )
      escape ::= "\\" ["\\n]

      # Words and layout
      name ::= letter (letter | digit | "_")*
      letter ::= [a-z]
      digit ::= [0-9]
      hex-byte ::= hex-digit hex-digit
      hex-digit ::= [0-9a-f]
      comment ::= "// " [^\n]* eol
      open ::= " {" eol
      close ::= indent "}" eol
      end ::= ";" eol
      indent ::= " "*
      eol ::= "\n"
script:
  - 'Here is a program that lights the hall.'
  - |
    house "Elm Street";
    room hall on floor 0 {
      light lamp at zigbee:0a-1f;
      motion eye;
      heater radiator;
    }
    const $comfort = 20.5C;
    schedule mornings {
      mon..fri 06:30 -> heat @hall.radiator to max($comfort - 1C, 18C);
    }
    rule night_light when @hall.eye becomes active if between sunset and 23:00 {
      dim @hall.lamp to 40% over 2s;
      wait 5 minutes;
  - |
    house "Elm Street";
    room hall on floor 0 {
      light lamp at zigbee:0a-1f;
      motion eye;
      heater radiator;
    }
    const $comfort = 20.5C;
    schedule mornings {
      mon..fri 06:30 -> heat @hall.radiator to max($comfort - 1C, 18C);
    }
    rule night_light when @hall.eye becomes active if between sunset and 23:00 {
      dim @hall.lamp to 40% over 2s;
      wait 5min;
      if not @hall.eye is active {
        turn off @hall.lamp;
      }
    }
expect:
  finish_reason: stop
  content: {contains: "wait 5min;"}
