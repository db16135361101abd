from genconv.cli import main

main()
