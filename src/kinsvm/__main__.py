from kinsvm.cli import main

main()
