use actix::prelude::*;
use futures::Stream;

/// Work that runs inside an actor, so that its panics are the actor's and it ends with the actor's life.
pub trait Within<A: Actor<Context = Context<A>>> {
    /// Other mail is handled meanwhile.
    fn after<T>(
        &mut self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(T, &mut A, &mut Context<A>) + 'static,
    );

    /// Other mail waits.
    fn first<T>(
        &mut self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(T, &mut A, &mut Context<A>) + 'static,
    );

    fn on_each<T>(
        &mut self,
        stream: impl Stream<Item = T> + 'static,
        each: impl FnMut(T, &mut A, &mut Context<A>) + 'static,
    );
}

impl<A: Actor<Context = Context<A>>> Within<A> for Context<A> {
    fn after<T>(&mut self, work: impl Future<Output = T> + 'static, then: impl FnOnce(T, &mut A, &mut Self) + 'static) {
        self.spawn(fut::wrap_future::<_, A>(work).map(then));
    }

    fn first<T>(&mut self, work: impl Future<Output = T> + 'static, then: impl FnOnce(T, &mut A, &mut Self) + 'static) {
        self.wait(fut::wrap_future::<_, A>(work).map(then));
    }

    fn on_each<T>(
        &mut self,
        stream: impl Stream<Item = T> + 'static,
        each: impl FnMut(T, &mut A, &mut Self) + 'static,
    ) {
        self.spawn(fut::wrap_stream::<_, A>(stream).map(each).finish());
    }
}
