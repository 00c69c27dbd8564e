from isdlc.cli.main import main

raise SystemExit(main())
