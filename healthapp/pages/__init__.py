"""The pages, a module or package per topic. `shared` is the frame that they are built on."""
