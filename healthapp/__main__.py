from healthapp.commands.main import main

main()
